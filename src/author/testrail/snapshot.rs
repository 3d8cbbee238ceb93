//! What a case was in TestRail when it was last imported, and what it was converted to. It is the base of a reimport.

use serde::{Deserialize, Serialize};

use super::device::Device;
use super::rewrite::Enrichment;
use crate::case::Node;
use crate::formats::testrail::Source;
use crate::project::{Project, ProjectError, ProjectPath, Revision};
use crate::testrail::Attached;

/// Raise it when the same source would be converted to something else. Earlier imports then count as stale.
pub const CONVERTER: u32 = 1;

/// It holds no time, so that the same source gives the same bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub converter: u32,
    pub source: Source,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) attachments: Vec<Attached>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) device: Option<Device>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) enrichment: Option<Enrichment>,
    pub(super) converted: serde_json::Value,
}

impl Snapshot {
    pub fn path(case: u64) -> ProjectPath {
        ProjectPath::parse(&format!("_imports/testrail/C{case}.json")).expect("a number makes a valid name")
    }

    /// `None` for a case that has not been imported.
    pub fn read(project: &Project, case: u64) -> Result<Option<(Self, Revision)>, String> {
        let path = Self::path(case);
        let bytes = match project.read(&path) {
            Err(ProjectError::NotFound(_)) => return Ok(None),
            bytes => bytes.map_err(|error| error.to_string())?,
        };
        let damaged = |error| format!("{path} is damaged ({error}). Restore it, or delete it and reimport the case.");
        Ok(Some((serde_json::from_slice(&bytes).map_err(damaged)?, Revision::of(&bytes))))
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(self).expect("a snapshot is plain data");
        bytes.push(b'\n');
        bytes
    }

    pub fn is_of(&self, source: &Source) -> bool {
        self.converter == CONVERTER && self.source == *source
    }

    /// The case that its source, attachments, device and enrichment make.
    pub(super) fn convert(&self) -> Node {
        let name = |id: &str| self.attachments.iter().find(|it| it.id == id).map(|it| it.name.clone());
        let mut case = self.source.to_case(&|id| name(id).unwrap_or_else(|| format!("TestRail's attachment {id}")));
        self.device.iter().for_each(|device| device.add_to(&mut case));
        self.enrichment.iter().for_each(|enrichment| enrichment.apply(&mut case));
        case
    }
}
