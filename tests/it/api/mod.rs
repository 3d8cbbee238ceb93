//! The server, as scripts use it.

mod access;
mod attachments;
mod bulk;
mod cases;
mod disk;
mod runs;
