//! A plan as the texts of a form.

use serde::Deserialize;

use crate::case::{Header, Node, Value};
use crate::formats::{addresses, retype};
use crate::project::{Occasion, TestPlan};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct PlanForm {
    pub title: String,
    /// One a line.
    pub paths: String,
    pub tags: String,
    pub projects: String,
    pub priorities: String,
    pub automated: bool,
    pub environment: String,
    pub schedule: String,
    pub timezone: String,
    pub mail_to: String,
    /// Empty for `always`.
    pub mail_when: String,
    pub testrail: String,
}

impl PlanForm {
    pub fn of(document: &Node) -> Self {
        let text = |key| document.text_at(key).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let select = document.get("select").cloned().unwrap_or_default();
        let list = |key| select.lines_at(key).join(", ");
        let occasion = Occasion::named(&text("mail_when")).filter(|occasion| *occasion != Occasion::Always);
        Self {
            title: text("title"),
            paths: select.text_at("paths").map_or_else(|| select.lines_at("paths"), Header::split_tags).join("\n"),
            tags: list("tags"),
            projects: list("projects"),
            priorities: list("priorities"),
            automated: TestPlan::switch(&text("automated")).unwrap_or(false),
            environment: text("environment"),
            schedule: text("schedule"),
            timezone: text("timezone"),
            testrail: text("testrail"),
            mail_to: document.lines_at("mail_to").join(", "),
            mail_when: occasion.map(Occasion::as_str).unwrap_or_default().to_owned(),
        }
    }

    /// Changes only the keys whose inputs differ from what the document would show.
    pub(super) fn lay_over(&self, document: &mut Node) {
        let shown = Self::of(document);
        let list = |items: Vec<String>| (!items.is_empty()).then(|| Node::list(items.into_iter().map(Node::text)));
        let mut select = document.get("select").filter(|select| select.is_map()).cloned().unwrap_or_default();
        let before = select.clone();
        if retype::plain(&self.paths) != shown.paths {
            let lines = self.paths.lines().map(str::trim).filter(|line| !line.is_empty());
            put(&mut select, "paths", list(lines.map(str::to_owned).collect()));
        }
        for (key, typed, shown) in [
            ("tags", &self.tags, &shown.tags),
            ("projects", &self.projects, &shown.projects),
            ("priorities", &self.priorities, &shown.priorities),
        ] {
            if typed != shown {
                put(&mut select, key, list(Header::split_tags(typed)));
            }
        }
        if select != before || document.entries().is_empty() {
            put(document, "select", Some(if select.entries().is_empty() { Node::text("all") } else { select }));
        }
        for (key, typed, shown) in [
            ("title", &self.title, &shown.title),
            ("environment", &self.environment, &shown.environment),
            ("schedule", &self.schedule, &shown.schedule),
            ("timezone", &self.timezone, &shown.timezone),
            ("mail_when", &self.mail_when, &shown.mail_when),
            ("testrail", &self.testrail, &shown.testrail),
        ] {
            if typed.trim() != shown {
                put(document, key, Some(Node::text(typed.trim())).filter(|node| !node.is_absent()));
            }
        }
        if self.automated != shown.automated {
            put(document, "automated", Some(Value::Literal(self.automated.to_string()).into()));
        }
        if self.mail_to != shown.mail_to {
            // What cannot be read goes in as it is, for validation to name.
            let typed = [self.mail_to.clone()];
            put(document, "mail_to", list(addresses::recipients(&typed).unwrap_or_else(|_| typed.to_vec())));
        }
    }
}

/// Sets a key in its usual place, or removes it.
fn put(map: &mut Node, key: &str, node: Option<Node>) {
    match (node, TestPlan::KEYS.iter().position(|known| *known == key)) {
        (Some(node), Some(at)) => map.set_after(&TestPlan::KEYS[..at], key, node),
        (Some(node), None) => map.set(key, node),
        (None, _) => drop(map.remove(key)),
    }
}
