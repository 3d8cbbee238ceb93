//! The server, as scripts use it.

mod access;
mod accounts;
mod attachments;
mod bulk;
mod cases;
mod disk;
mod findings;
mod formats;
mod manual_runs;
mod openapi;
mod runs;
mod triage;
