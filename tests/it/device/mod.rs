//! The emulated device, against the stand-in ACS.

mod cases;
mod cpe;
mod trees;
