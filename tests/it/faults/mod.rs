//! Crashes, outages, crowds and mangled input: nothing is lost, and the server goes on.

mod answers;
mod awkward_text;
mod crashes;
mod crowd;
mod half_done;
mod leftovers;
mod limits;
mod mangled;
mod outages;
mod parsers;
