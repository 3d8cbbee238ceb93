//! The recorder: what gestures come to, whole journeys through the live view, and the command.

mod desk;
mod gestures;
mod journeys;
mod replacing;
mod secrets;
mod server;
mod surfaces;
mod typing;
#[cfg(target_os = "linux")]
mod window;
