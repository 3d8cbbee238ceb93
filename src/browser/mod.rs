//! A thin DevTools client that operates Chromium as a person would: by labels, with real input.

mod actions;
mod address;
mod checks;
mod connection;
mod cookies;
mod error;
mod fence;
mod frames;
mod gate;
mod glance;
mod journal;
mod keys;
mod launch;
mod locate;
mod login;
mod navigation;
mod page;
mod picture;
mod scripts;
mod state;
mod tabs;
mod target;
mod traffic;
mod warden;
mod window;

pub use address::Address;
pub use error::{Done, Error, Mismatch, Result};
pub use fence::{Fence, SecretTest};
pub use glance::Fingerprint;
pub use journal::Faults;
pub use launch::Browser;
pub use login::Login;
pub use page::Page;
pub use target::Target;
