//! Brings one of TestRail's attachments to its case.

use anyhow::Result;

use super::{Destination, Entry};
use crate::formats::LARGEST_ATTACHMENT;
use crate::testrail::{self, Attached, Client};

pub struct Download {
    pub attached: Attached,
    /// An earlier import has brought a file of this name. Any other is someone's own, and attachments have no versions.
    pub may_replace: bool,
}

impl Download {
    /// The inner error is why it was left out. The outer one ends the import.
    pub fn bring(&self, client: &Client, case: &Entry, to: &dyn Destination) -> Result<Result<(), String>> {
        let bytes = match client.download(&self.attached, LARGEST_ATTACHMENT) {
            Err(error @ testrail::Error::Refused { .. }) => return Ok(Err(error.to_string())),
            bytes => bytes?,
        };
        let name = &self.attached.name;
        if !self.may_replace && to.attached(case, name)?.is_some_and(|known| known != bytes) {
            return Ok(Err("The case has another file of that name. Remove that one, and reimport.".to_owned()));
        }
        to.attach(case, name, &bytes)
    }
}
