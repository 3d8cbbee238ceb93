//! Casebook. A module imports only from those that `docs/architecture.md` lists above it.

pub mod app;
pub mod author;
pub mod browser;
pub mod case;
pub mod cli;
pub mod db;
pub mod device;
pub mod formats;
pub mod mail;
mod markup;
mod memo;
pub mod model;
mod outbound;
mod patterns;
pub mod phrase;
pub mod probe;
pub mod project;
pub mod report;
pub mod run;
pub mod testrail;
pub mod web;
mod words;
