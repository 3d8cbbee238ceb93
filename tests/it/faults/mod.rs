//! Crashes, outages, crowds and mangled input: nothing is lost, and the server goes on.

mod crashes;
mod crowd;
mod mangled;
mod outages;
mod parsers;
