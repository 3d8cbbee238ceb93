//! The emulated device that a case was written against.

use serde::{Deserialize, Serialize};

use crate::case::Node;
use crate::device::Tree;
use crate::formats::slug;
use crate::formats::testrail::Source;
use crate::project::Revision;

pub const BLOCK: &str = "emulator_setup";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub tree_file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub serial: Option<String>,
}

impl Device {
    pub fn add_to(&self, case: &mut Node) {
        let mut block = Node::empty_map();
        self.serial.iter().for_each(|serial| block.set("device_serial", Node::text(serial)));
        block.set("tree_file", Node::text(&self.tree_file));
        let keys: Vec<String> = case.entries().iter().map(|(key, _)| key.clone()).collect();
        let before_steps: Vec<&str> = keys.iter().map(String::as_str).take_while(|key| *key != "steps").collect();
        case.set_after(&before_steps, BLOCK, block);
    }
}

/// Its content is part of its name, so that cases share a tree, and no tree is ever replaced.
pub fn tree_name(attached: &str, bytes: &[u8]) -> String {
    let stem = slug(attached.rsplit_once('.').map_or(attached, |(stem, _)| stem));
    let stem = if stem.is_empty() { "tree" } else { &stem[..stem.floor_char_boundary(100)] };
    format!("{stem}-{}.xml", &Revision::of(bytes).to_string()[..8])
}

/// Tells a damaged tree from XML of some other kind.
pub fn is_meant_as_tree(name: &str, bytes: &[u8]) -> bool {
    let name = name.to_lowercase();
    ["tree", "181", "098"].iter().any(|word| name.contains(word))
        || ["<Device", "Device.", "InternetGatewayDevice"]
            .iter()
            .any(|it| memchr::memmem::find(bytes, it.as_bytes()).is_some())
}

/// The built-in tree that the case's words point to.
pub fn template_for(source: &Source) -> &'static str {
    let steps = source.steps.iter().flat_map(|step| [&step.content, &step.expected]);
    let texts = [&source.title].into_iter().chain(&source.section).chain(source.fields.iter().map(|it| &it.text));
    let text: String = texts.chain(steps).flat_map(|text| [text.as_str(), " "]).collect();
    crate::author::device_state::template_for(&text).unwrap_or(Tree::TEMPLATES[0])
}
