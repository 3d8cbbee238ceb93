//! One run's results as a document.

pub mod json;
