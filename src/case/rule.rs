//! A valid page rule: what must be true of every page that it applies to.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::measures::{Count, fits};
use super::step::scalar;
use super::{Node, Problem, nearest, scalars};
use crate::words::words;

/// What `check_rules` takes for every rule.
pub const ALL_RULES: &str = "all";
const KEYS: [&str; 8] = ["title", "help", "severity", "url", "urls", "except", "enabled", "checks"];
const USUAL_STANDARDS: [&str; 5] = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/// Each kind of check, with the keys that it takes beside its own.
const KINDS: [(&str, &[&str]); 6] = [
    ("text", &["in", "count"]),
    ("no_text", &["in"]),
    ("element", &["in", "count", "hidden", "attribute", "value"]),
    ("no_element", &["in", "hidden"]),
    ("every", &["in", "hidden", "attribute", "value"]),
    ("audit", &["ignore", "standards"]),
];

words! {
    /// Gravest first.
    #[derive(PartialOrd, Ord)]
    Severity {
        Critical = "critical",
        Error = "error",
        /// Is reported, but fails no step.
        Warning = "warning",
    }
}

words! {
    /// A check that Casebook brings.
    Audit {
        Console = "console",
        Requests = "requests",
        Images = "images",
        Links = "links",
        Accessibility = "accessibility",
    }
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub title: String,
    pub severity: Severity,
    /// Patterns of addresses. With none, it applies to every page.
    pub urls: Vec<String>,
    pub except: Vec<String>,
    pub is_enabled: bool,
    pub checks: Vec<RuleCheck>,
}

#[derive(Debug, Clone)]
pub enum RuleCheck {
    Text(Sought),
    Element { sought: Sought, with_hidden: bool, attribute: Option<Attribute> },
    Audit { audit: Audit, ignored: Vec<String>, standards: Vec<String> },
}

#[derive(Debug, Clone)]
pub struct Sought {
    pub label: String,
    pub within: Option<String>,
    pub count: Count,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub name: String,
    /// A pattern. Without one, any value will do.
    pub value: Option<String>,
}

impl Rule {
    /// Validates a document, and gives every problem at once.
    pub fn read(document: &Node, name: &str) -> Result<Self, Vec<Problem>> {
        let mut problems = Vec::new();
        if name == ALL_RULES || name.contains(',') || name != name.trim() {
            problems.push(Problem::new(0, format!("a rule cannot be called `{name}`"), "rename the file"));
        }
        for (key, node) in document.entries() {
            let meant = nearest(key, KEYS).filter(|_| !KEYS.contains(&key.as_str()));
            let is_check = KINDS.iter().any(|(kind, _)| kind == key);
            let fix = meant.map(|meant| format!("write `{meant}`"));
            let fix = fix.or_else(|| is_check.then(|| "put it in the list under `checks`".into()));
            problems.extend(fix.map(|fix| Problem::new(node.line, format!("a rule has no key `{key}`"), fix)));
        }
        let listed = document.get("checks").unwrap_or(document);
        if listed.items().is_empty() || !document.is_map() {
            let fix = "add `checks:` with lines such as `- text: Welcome`";
            problems.push(Problem::new(listed.line, "this rule checks nothing", fix).at_key("checks"));
        }
        let severity = parsed(document, "severity", "critical, error or warning", |it| it.to_lowercase().parse().ok());
        let is_enabled = flag(document, "enabled");
        let rule = Self {
            name: name.to_owned(),
            title: kept(scalar(document, "title"), &mut problems).and(document.text_at("title")).unwrap_or(name).into(),
            severity: kept(severity, &mut problems).flatten().unwrap_or(Severity::Error),
            urls: ["url", "urls"].iter().flat_map(|key| patterns(document, key, &mut problems)).collect(),
            except: patterns(document, "except", &mut problems),
            is_enabled: kept(is_enabled, &mut problems).flatten().unwrap_or(true),
            checks: listed.items().iter().filter_map(|node| kept(RuleCheck::read(node), &mut problems)).collect(),
        };
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(rule) } else { Err(problems) }
    }

    pub fn applies_to(&self, url: &Url) -> bool {
        let is_among = |patterns: &[String]| patterns.iter().any(|pattern| is_at(pattern, url));
        (self.urls.is_empty() || is_among(&self.urls)) && !is_among(&self.except)
    }
}

/// The host, the query and the fragment each count only if the pattern has one.
fn is_at(pattern: &str, url: &Url) -> bool {
    let host = if pattern.starts_with('/') { "" } else { &url[..Position::BeforePath] };
    let part = |mark: char, text: Option<&str>| {
        text.filter(|_| pattern.contains(mark)).map(|text| format!("{mark}{text}")).unwrap_or_default()
    };
    let address = [host, url.path(), &part('?', url.query()), &part('#', url.fragment())].concat();
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    fits(&decoded(pattern), ".*", &decoded(&address))
}

impl RuleCheck {
    fn read(node: &Node) -> Result<Self, Problem> {
        let (kind, label) = kind_of(node)?;
        let refuse = |fault: &str, fix: &str| Err(Problem::new(node.line, fault, fix).at_key(kind));
        if kind == "audit" {
            let form = "console, requests, images, links or accessibility";
            let audit = parsed(node, kind, form, |text| text.parse().ok())?.expect("a check has its own key");
            let standards = match node.names_at("standards") {
                named if named.is_empty() => USUAL_STANDARDS.map(str::to_owned).into(),
                named if audit == Audit::Accessibility => named,
                _ => return refuse("only `audit: accessibility` takes `standards`", "remove them"),
            };
            return Ok(Self::Audit { audit, ignored: node.lines_at("ignore"), standards });
        }
        let usual = match kind {
            "no_text" | "no_element" => "0",
            "every" => ">=0",
            _ => ">0",
        };
        let count = parsed(node, "count", "a count such as `3`, `'>0'` or `'<=5'`", |text| text.parse().ok())?;
        let sought = Sought {
            label: label.to_owned(),
            within: given(node, "in")?.map(str::to_owned),
            count: count.unwrap_or_else(|| usual.parse().expect("the usual counts are valid")),
        };
        if kind.ends_with("text") {
            return Ok(Self::Text(sought));
        }
        let (with_hidden, value) = (flag(node, "hidden")? == Some(true), scalar(node, "value")?.map(str::to_owned));
        if with_hidden && !label.starts_with("css=") {
            return refuse("what is hidden has no label", "name it with `css=…`");
        }
        match given(node, "attribute")? {
            None if value.is_some() || kind == "every" => refuse("this check needs `attribute`", "add its name"),
            name => {
                let attribute = name.map(|name| Attribute { name: name.to_owned(), value });
                Ok(Self::Element { sought, with_hidden, attribute })
            }
        }
    }
}

/// A check's kind, and what it is about. Any other key is refused, since its check would be dropped.
fn kind_of(node: &Node) -> Result<(&'static str, &str), Problem> {
    let kinds = KINDS.map(|(kind, _)| kind);
    let Some((kind, keys)) = KINDS.into_iter().find(|(kind, _)| node.get(kind).is_some()) else {
        let meant = node.entries().iter().find_map(|(key, _)| nearest(key, kinds));
        let fix =
            meant.map_or_else(|| format!("start it with one of {}", kinds.join(", ")), |it| format!("write `{it}`"));
        return Err(Problem::new(node.line, "this check does not say what to check", fix).at_key("checks"));
    };
    if let Some((key, stranger)) = node.entries().iter().find(|(key, _)| key != kind && !keys.contains(&key.as_str())) {
        let fix = match nearest(key, keys.iter().copied()) {
            Some(meant) => format!("write `{meant}`"),
            None if kinds.contains(&key.as_str()) => format!("start a new check with `- {key}:`"),
            None => format!("use only {}", keys.join(", ")),
        };
        return Err(Problem::new(stranger.line, format!("`{kind}` takes no `{key}`"), fix).at_key(key));
    }
    let empty = || Problem::new(node.line, format!("`{kind}` is empty"), "write it in quotes if it starts with `#`");
    Ok((kind, given(node, kind)?.ok_or_else(empty)?))
}

fn patterns(document: &Node, key: &str, problems: &mut Vec<Problem>) -> Vec<String> {
    let patterns = document.lines_at(key);
    let line = document.get(key).map_or(0, |node| node.line);
    for pattern in &patterns {
        let fix = match ["http://", "https://"].iter().find_map(|scheme| pattern.strip_prefix(scheme)) {
            _ if pattern.contains(", ") => "write several as a list, such as `[/a, /b]`",
            Some(rest) if !rest.contains('/') && !rest.ends_with('*') => {
                "end it with `/`, or with `/*` for all its pages"
            }
            None if !pattern.starts_with(['/', '*']) => "start it with `/`, `*` or `https://`",
            _ => continue,
        };
        problems.push(Problem::new(line, format!("no address fits `{pattern}`"), fix).at_key(key));
    }
    patterns
}

fn given<'a>(parent: &'a Node, key: &str) -> Result<Option<&'a str>, Problem> {
    Ok(scalar(parent, key)?.and(parent.text_at(key)).map(str::trim))
}

fn parsed<T>(parent: &Node, key: &str, form: &str, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Problem> {
    let line = parent.get(key).map_or(0, |node| node.line);
    let refusal = |text| Problem::new(line, format!("`{key}` cannot be `{text}`"), format!("write {form}")).at_key(key);
    given(parent, key)?.map(|text| read(text).ok_or_else(|| refusal(text))).transpose()
}

fn flag(parent: &Node, key: &str) -> Result<Option<bool>, Problem> {
    parsed(parent, key, "`true` or `false`", scalars::flag)
}

fn kept<T>(read: Result<T, Problem>, problems: &mut Vec<Problem>) -> Option<T> {
    read.map_err(|problem| problems.push(problem)).ok()
}
