//! Reads a plan so that no slip widens what it picks.

use std::collections::HashSet;

use chrono_tz::{TZ_VARIANTS, Tz};

use super::{Occasion, Schedule, Selector, TestPlan};
use crate::case::{Header, Node, Problem, nearest};
use crate::formats::{addresses, yaml};
use crate::project::ProjectPath;

const SELECTORS: [&str; 4] = ["paths", "tags", "projects", "priorities"];

/// Words that people write for a key.
const SYNONYMS: [(&str, &[&str]); 9] = [
    ("paths", &["path", "files", "folder", "folders", "cases", "tests"]),
    ("tags", &["tag", "labels"]),
    ("projects", &["project"]),
    ("priorities", &["priority"]),
    ("environment", &["env"]),
    ("schedule", &["cron"]),
    ("timezone", &["tz", "zone"]),
    ("mail_to", &["mail", "email", "recipients", "to"]),
    ("mail_when", &["when", "mail_on"]),
];

impl TestPlan {
    /// In the order in which a new file gets them.
    pub const KEYS: [&str; 9] =
        ["title", "select", "automated", "environment", "schedule", "timezone", "mail_to", "mail_when", "testrail"];

    /// Gives every problem at once. `name` is the title of a plan that has none.
    pub fn read(bytes: &[u8], name: &str) -> Result<Self, Vec<Problem>> {
        let (plan, problems) = Self::read_partly(bytes, name)?;
        if problems.is_empty() { Ok(plan) } else { Err(problems) }
    }

    /// True for a problem that keeps a schedule from being read.
    pub fn hides_schedule(problem: &Problem) -> bool {
        problem.key.as_deref().is_some_and(|key| key == "schedule" || meant(key) == Some("schedule"))
    }

    /// What can be read in spite of the problems. Such a plan may pick too much, so it must not run.
    pub fn read_partly(bytes: &[u8], name: &str) -> Result<(Self, Vec<Problem>), Vec<Problem>> {
        let document = yaml::read(bytes).map_err(|problem| vec![problem])?;
        if !document.is_map() {
            return Err(vec![Problem::new(1, "a plan is a map of keys", "start with `select: all`")]);
        }
        let mut reader = Reader { document: &document, problems: Vec::new() };
        reader.check_keys();
        let plan = Self {
            title: reader.text("title").unwrap_or(name).to_owned(),
            selector: reader.selector(),
            automated: reader.word("automated", "`true` or `false`", Self::switch).unwrap_or(false),
            environment: reader.text("environment").map(str::to_owned),
            schedule: reader.schedule(),
            mail_to: reader.recipients(),
            mail_when: reader.word("mail_when", "`always`, `failure` or `change`", Occasion::named).unwrap_or_default(),
            testrail: reader.word("testrail", "`new`, or the number of a TestRail run", testrail_run),
        };
        reader.problems.sort_by_key(|problem| problem.line);
        Ok((plan, reader.problems))
    }

    /// What the text of `automated` means.
    pub fn switch(text: &str) -> Option<bool> {
        match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

fn testrail_run(text: &str) -> Option<Option<u64>> {
    if text.eq_ignore_ascii_case("new") { Some(None) } else { text.trim_start_matches('R').parse().ok().map(Some) }
}

/// The key that an unknown one probably stands for.
fn meant(key: &str) -> Option<&'static str> {
    let synonym = SYNONYMS.iter().find(|(_, words)| words.iter().any(|word| word.eq_ignore_ascii_case(key)));
    synonym.map(|(meant, _)| *meant).or_else(|| nearest(key, TestPlan::KEYS.into_iter().chain(SELECTORS)))
}

struct Reader<'a> {
    document: &'a Node,
    problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    fn check_keys(&mut self) {
        let document = self.document;
        for (key, node) in document.entries().iter().filter(|(key, _)| !TestPlan::KEYS.contains(&key.as_str())) {
            let fix = match meant(key) {
                Some(meant) if SELECTORS.contains(&meant) => format!("write `{meant}` under `select`"),
                Some(meant) => format!("write `{meant}`"),
                None if document.get("select").is_some() => continue,
                None => "pick cases under `select`, or add `select: all` to keep this key as a note".to_owned(),
            };
            self.fault(node, key, format!("a plan has no key `{key}`"), fix);
        }
    }

    fn selector(&mut self) -> Selector {
        let select = self.document.get("select");
        let Some(select) = select.filter(|select| select.as_text() != Some("all")) else { return Selector::default() };
        let choices = "`paths`, `tags`, `projects` or `priorities`";
        if select.entries().is_empty() {
            let fix = format!("put {choices} under it, or write `select: all`");
            self.fault(select, "select", "`select` picks nothing".to_owned(), fix);
        }
        for (key, node) in select.entries().iter().filter(|(key, _)| !SELECTORS.contains(&key.as_str())) {
            let fix = match meant(key).or(TestPlan::KEYS.into_iter().find(|known| known == key)) {
                Some(meant) if SELECTORS.contains(&meant) => format!("write `{meant}`"),
                Some(meant) => format!("write `{meant}` outside `select`"),
                None => format!("write {choices}"),
            };
            self.fault(node, key, format!("cases cannot be picked by `{key}`"), fix);
        }
        let paths = self.list(select, "paths").iter().filter_map(|text| self.path(select, text)).collect();
        let mut labels = |key| self.list(select, key).iter().map(|label| label.to_lowercase()).collect::<HashSet<_>>();
        Selector { paths, tags: labels("tags"), projects: labels("projects"), priorities: labels("priorities") }
    }

    fn list(&mut self, select: &Node, key: &str) -> Vec<String> {
        let Some(node) = select.get(key) else { return Vec::new() };
        let mut items = select.lines_at(key);
        if !node.is_list() {
            items = items.iter().flat_map(|line| Header::split_tags(line)).collect();
        }
        if items.is_empty() || node.is_map() || node.items().iter().any(|item| item.as_text().is_none()) {
            let fix = "write it like `[a, b]`, or remove the key".to_owned();
            self.fault(node, key, format!("`{key}` must list at least one name"), fix);
        }
        items
    }

    fn path(&mut self, select: &Node, text: &str) -> Option<ProjectPath> {
        let bare = text.trim_start_matches("./").trim_matches('/');
        let path = ProjectPath::parse(if bare == "." { "" } else { bare });
        let fault = match path {
            Ok(path) if !path.is_excluded() && !path.is_convention() && !path.is_config() => return Some(path),
            Ok(path) => format!("`{path}` is no case and holds none"),
            Err(error) => error.to_string(),
        };
        let fix = "name a case file or a folder, from the project's top folder".to_owned();
        self.fault(select.get("paths").unwrap_or(select), "paths", fault, fix);
        None
    }

    fn schedule(&mut self) -> Option<Schedule> {
        let named = |text: &str| TZ_VARIANTS.iter().copied().find(|zone| zone.name().eq_ignore_ascii_case(text));
        let zone = self.word("timezone", "a zone's name, such as `Europe/Berlin`", named).unwrap_or(Tz::UTC);
        let pattern = self.text("schedule")?;
        let fix = "write minute, hour, day, month and weekday, such as `30 2 * * MON-FRI`";
        Schedule::new(pattern, zone)
            .map_err(|reason| self.fault_at("schedule", format!("`{pattern}` is not a schedule: {reason}"), fix))
            .ok()
    }

    fn recipients(&mut self) -> Vec<String> {
        let lines = self.document.lines_at("mail_to");
        addresses::recipients(&lines).unwrap_or_else(|fault| {
            self.fault_at("mail_to", fault, "write it like `[qa@example.com, ana@example.com]`");
            let parts = lines.iter().flat_map(|line| line.split([',', ';']));
            let readable: Vec<&str> = parts.filter(|part| addresses::recipients(&[part]).is_ok()).collect();
            addresses::recipients(&readable).unwrap_or_default()
        })
    }

    fn word<T>(&mut self, key: &str, choices: &str, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.text(key)?;
        let meaning = meaning(text);
        if meaning.is_none() {
            self.fault_at(key, format!("`{key}` cannot be `{text}`"), &format!("write {choices}"));
        }
        meaning
    }

    fn text(&mut self, key: &str) -> Option<&'a str> {
        if self.document.get(key)?.as_text().is_none() {
            self.fault_at(key, format!("`{key}` must be text"), "write one value after the colon");
        }
        self.document.text_at(key).map(str::trim)
    }

    fn fault_at(&mut self, key: &str, fault: String, fix: &str) {
        self.fault(self.document.get(key).unwrap_or(self.document), key, fault, fix.to_owned());
    }

    fn fault(&mut self, node: &Node, key: &str, fault: String, fix: String) {
        self.problems.push(Problem::new(node.line, fault, fix).at_key(key));
    }
}
