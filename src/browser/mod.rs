//! A thin DevTools client that operates Chromium as a person would: by labels, with real input.

mod actions;
mod address;
mod checks;
mod connection;
mod error;
mod fence;
mod frames;
mod gate;
mod keys;
mod launch;
mod locate;
mod page;
mod picture;
mod state;
mod target;
mod traffic;
mod warden;

pub use address::Address;
pub use error::{Done, Error, Mismatch, Result};
pub use fence::{Fence, SecretTest};
pub use launch::Browser;
pub use page::Page;
pub use target::Target;
