//! The grammar's tables. Within each, and in this order, the first form that takes a clause decides.

pub mod calls;
mod chat;
mod checks;
mod fields;
mod moving;
mod pointing;
mod shown;

pub use fields::PAIRS;

use super::form::Table;

pub static ACTIONS: [&Table; 5] = [&calls::FORMS, &chat::FORMS, &moving::FORMS, &pointing::FORMS, &fields::FORMS];
pub static CHECKS: [&Table; 2] = [&shown::FORMS, &checks::FORMS];
