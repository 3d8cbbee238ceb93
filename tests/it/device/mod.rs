//! The emulated device, against the stand-in ACS.

mod cases;
mod coverage;
mod cpe;
mod trees;
