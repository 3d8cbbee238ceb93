//! An emulated TR-069 device, and the ACS that it reports to.

mod fault;
pub mod tree;
mod xml;

pub use fault::Fault;
pub use tree::{Kind, Parameter, Tree};
