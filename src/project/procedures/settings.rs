//! What the built-in procedures need to know of a vendor's portal: an environment's `settings`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::case::Node;
use crate::formats::yaml;
use crate::project::config::Reader;

/// The maps of a vendor's own words. A word that they lack stands for itself.
const GLOSSARIES: [&str; 2] = ["labels", "fields"];

#[derive(Debug)]
pub struct Setting {
    pub name: String,
    pub help: String,
    /// Without one, a step that needs the setting is blocked until the environment gives it.
    pub default: Option<String>,
}

static ALL: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let document = yaml::read(include_bytes!("settings.yaml")).expect("the list of settings is valid");
    let setting = |(name, node): &(String, Node)| Setting {
        name: name.clone(),
        help: node.get("help").unwrap_or(node).inline(),
        default: node.get("default").map(Node::inline),
    };
    document.entries().iter().map(setting).collect()
});

impl Setting {
    pub fn all() -> &'static [Self] {
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|setting| setting.name == name)
    }

    /// What `${settings.NAME}` is in an environment that does not give it.
    pub fn default_of(name: &str) -> Option<&str> {
        match name.split_once('.') {
            Some((glossary, word)) => GLOSSARIES.contains(&glossary).then_some(word),
            None => Self::named(name)?.default.as_deref(),
        }
    }
}

impl Reader {
    /// An entry of a glossary is named like `labels.Save`.
    pub(in crate::project) fn settings(&mut self, environment: &Node) -> BTreeMap<String, String> {
        let mut settings = BTreeMap::new();
        let Some(node) = environment.get("settings") else { return settings };
        let known: Vec<&str> = ALL.iter().map(|setting| setting.name.as_str()).chain(GLOSSARIES).collect();
        self.expect_map(node, "settings", &known);
        for (name, value) in node.entries() {
            if GLOSSARIES.contains(&name.as_str()) {
                for (word, _) in self.entries(node, name) {
                    settings.extend(self.text(value, word).map(|text| (format!("{name}.{word}"), text)));
                }
            } else {
                settings.extend(self.text(node, name).map(|text| (name.clone(), text)));
            }
        }
        settings
    }
}
