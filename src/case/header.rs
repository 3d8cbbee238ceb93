//! The fields that describe a case, which a list can show even when its steps are invalid.

use super::Node;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Header {
    pub id: String,
    pub title: String,
    pub portal: Option<String>,
    pub section: Option<String>,
    pub project: Option<String>,
    pub priority: Option<String>,
    /// The file's `type`.
    pub kind: Option<String>,
    pub reference: Option<String>,
    pub tags: Vec<String>,
}

impl Header {
    /// Top-level keys that hold one text.
    pub const TEXT_KEYS: [&str; 9] =
        ["id", "title", "portal", "section", "project", "priority", "type", "reference", "base_url"];

    /// `stem` is the file's name without its extension, which `id` and `title` default to.
    pub fn read(document: &Node, stem: &str) -> Self {
        let text = |key: &str| document.text_at(key).map(|text| text.trim().to_owned());
        Self {
            id: text("id").unwrap_or_else(|| stem.to_owned()),
            title: text("title").unwrap_or_else(|| stem.to_owned()),
            portal: text("portal"),
            section: text("section"),
            project: text("project"),
            priority: text("priority"),
            kind: text("type"),
            reference: Some(document.lines_at("reference").join(", ")).filter(|references| !references.is_empty()),
            tags: document.names_at("tags"),
        }
    }

    pub fn split_tags(text: &str) -> Vec<String> {
        text.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
    }
}
