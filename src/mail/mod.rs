//! Speaking to an SMTP server.

mod address;
mod message;
mod server;

pub use address::{MOST_RECIPIENTS, recipients};
pub use message::{Message, Picture};
pub use server::{Refusal, Security, Server};
