//! Speaking to an SMTP server.

mod message;
mod server;

pub use message::{Message, Picture};
pub use server::{Refusal, Security, Server};
