//! One step, whichever way it was written.

use std::num::NonZeroU32;
use std::time::Duration;

use super::catalogue::{self, Family, Verb};
use super::{Key, Node, Problem, Spelling, Written, key, nearest};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// What a step does. Its text may still hold `${…}` references.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Open {
        url: String,
    },
    Click {
        label: String,
    },
    DoubleClick {
        label: String,
    },
    Hover {
        label: String,
    },
    Check {
        label: String,
    },
    Uncheck {
        label: String,
    },
    Fill {
        label: String,
        value: String,
    },
    Select {
        label: String,
        value: String,
    },
    Press {
        key: String,
    },
    ExpectText {
        text: String,
    },
    ExpectNoText {
        text: String,
    },
    ExpectValue {
        label: String,
        value: String,
    },
    ExpectUrl {
        url: String,
    },
    /// Plain English, in the step's `action`.
    Interact,
    NotRunnable,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub verb: &'static Verb,
    pub command: Command,
    /// The step as a line to read, such as `Fill Password with ${secrets.QA}`.
    pub summary: String,
    pub action: Option<String>,
    pub expected: Option<String>,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub timeout: Duration,
    pub continue_on_error: bool,
    pub line: u32,
}

impl Step {
    /// Reads the list under `key`. Only problems in `steps` itself carry a step number.
    pub fn read_list(parent: &Node, key: &str, problems: &mut Vec<Problem>) -> Option<Vec<Self>> {
        let list = parent.get(key)?;
        if !list.is_list() && !list.is_absent() {
            let fix = "put each step on a line that starts with `- `";
            problems.push(Problem::new(list.line, format!("`{key}` must be a list"), fix).at_key(key));
        }
        let mut steps = Vec::with_capacity(list.items().len());
        for (node, number) in list.items().iter().zip(1..) {
            match Self::read(node) {
                Ok(step) => steps.push(step),
                Err(problem) if key == "steps" => problems.push(Problem { step: Some(number), ..problem }),
                Err(problem) => {
                    problems.push(
                        Problem { fault: format!("`{key}` step {number}: {}", problem.fault), ..problem }.at_key(key),
                    );
                }
            }
        }
        Some(steps)
    }

    pub fn read(node: &Node) -> Result<Self, Problem> {
        let written = Written::of(node)?;
        let verb = written.verb;
        refuse_dropped_checks(node, &written)?;
        let target = read_target(node, &written)?;
        let value = match verb.field("value") {
            Some(_) => scalar(node, "value")?.ok_or_else(|| missing(node, verb, "value"))?,
            None => "",
        };
        let action = node.as_text().or(present(node, "action")?);
        let expected =
            node.get("expected").map(|_| node.lines_at("expected").join("\n")).filter(|text| !text.is_empty());
        if verb.family == Family::PlainEnglish && action.is_none() && expected.is_none() {
            return Err(missing(node, verb, "action"));
        }
        let within = present(node, "in")?;
        let summary = match verb.family {
            Family::PlainEnglish => action.or(expected.as_deref()).unwrap_or_default().to_owned(),
            _ => summarise(verb, &target, value, within),
        };
        let command = (verb.command)(target, value.to_owned());
        // A key that comes from a variable is known only when the case runs.
        if let Command::Press { key: name } = &command
            && !name.contains('{')
            && let Err(fault) = name.parse::<Key>()
        {
            return Err(
                Problem::new(node.line, fault, key::HOW_TO_NAME).at_key(written.target_key.unwrap_or(verb.name))
            );
        }
        Ok(Self {
            verb,
            command,
            summary,
            action: action.map(str::to_owned),
            expected,
            within: within.map(str::to_owned),
            nth: parsed(node, "nth", "a whole number from 1", |text| text.parse().ok())?,
            timeout: parsed(node, "timeout", "a time with its unit, such as `500ms` or `30s`, up to a day", |text| {
                humantime::parse_duration(text).ok().filter(|time| *time <= LONGEST_TIMEOUT)
            })?
            .unwrap_or(DEFAULT_TIMEOUT),
            continue_on_error: parsed(node, "continue_on_error", "`true` or `false`", Self::flag)?.unwrap_or(false),
            line: node.line,
        })
    }

    /// Reads a switch, in the spellings that YAML has had for one.
    pub fn flag(text: &str) -> Option<bool> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

fn summarise(verb: &Verb, target: &str, value: &str, within: Option<&str>) -> String {
    let mut line = verb.label.to_owned();
    if !target.is_empty() {
        line += &format!(" “{target}”");
    }
    if let Some(field) = verb.field("value") {
        line += &format!(" {} “{value}”", field.joiner);
    }
    if let Some(within) = within {
        line += &format!(" in “{within}”");
    }
    line
}

fn read_target(node: &Node, written: &Written) -> Result<String, Problem> {
    let Some(key) = written.target_key else { return Ok(String::new()) };
    if written.verb.family == Family::NotRunnable {
        return Ok(node.get(key).map(Node::inline).unwrap_or_default());
    }
    match (scalar(node, key)?, &written.verb.target) {
        (Some(text), _) if !text.trim().is_empty() => Ok(text.to_owned()),
        (_, None) => Ok(String::new()),
        (_, Some(field)) => {
            let fault = format!("`{}` has no {}", written.verb.name, field.label.to_lowercase());
            let fix = format!("write it after `{key}:`, in quotes if it starts with `#`");
            Err(Problem::new(node.line, fault, fix).at_key(key))
        }
    }
}

/// A key that looks like a check but would be kept as an unknown key must not pass in silence.
fn refuse_dropped_checks(node: &Node, written: &Written) -> Result<(), Problem> {
    let verb = written.verb;
    let runnable = verb.family != Family::NotRunnable;
    for (key, value) in node.entries() {
        let fault = |fault: String, fix: String| Err(Problem::new(value.line, fault, fix).at_key(key));
        if written.owns(key) || verb.field(key).is_some() || (key == "expect" && !runnable) {
            continue;
        }
        if let Some(other) = catalogue::short_verb(key).filter(|other| {
            other.family != Family::NotRunnable && (runnable || other.family == Family::Check)
                || written.spelling == Spelling::Short && other.name != "capture"
        }) {
            let fix = format!("start a new step with `- {}:`", other.name);
            return fault(format!("this step has two verbs, `{}` and `{}`", verb.name, other.name), fix);
        }
        if key == "value" && runnable && verb.family != Family::PlainEnglish && !value.is_absent() {
            let fix = "remove `value`, or use `fill`, `select` or `expect_value`".to_owned();
            return fault(format!("`{}` takes no `value`, so it would be ignored", verb.name), fix);
        }
        let checks =
            catalogue::VERBS.iter().filter(|check| runnable && check.family == Family::Check).map(|check| check.name);
        let own = verb.fields.iter().map(|field| field.key);
        let meant = nearest(key, ["expected", "in", "nth"].into_iter().chain(own).chain(checks))
            .or_else(|| nearest(key, ["expected_result"]).map(|_| "expected"));
        if let Some(meant) = meant {
            return fault(format!("`{key}` is not a key, so its check would be dropped"), format!("write `{meant}`"));
        }
    }
    Ok(())
}

fn missing(node: &Node, verb: &Verb, key: &str) -> Problem {
    Problem::new(node.line, format!("`{}` needs `{key}`", verb.name), format!("add a `{key}:` line to this step"))
        .at_key(key)
}

/// The text under `key`, which must not be a list or a map.
pub(super) fn scalar<'a>(parent: &'a Node, key: &str) -> Result<Option<&'a str>, Problem> {
    let not_text = |node: &Node| {
        let fix = "put the text in quotes if it starts with `[` or `{`, or holds `: `";
        Problem::new(node.line, format!("`{key}` must be text"), fix).at_key(key)
    };
    parent.get(key).map(|node| node.as_text().ok_or_else(|| not_text(node))).transpose()
}

fn present<'a>(parent: &'a Node, key: &str) -> Result<Option<&'a str>, Problem> {
    Ok(scalar(parent, key)?.and(parent.text_at(key)))
}

fn parsed<T>(step: &Node, key: &str, form: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Problem> {
    let line = step.get(key).map_or(step.line, |node| node.line);
    let unreadable =
        |text: &str| Problem::new(line, format!("`{key}` cannot be `{text}`"), format!("write {form}")).at_key(key);
    present(step, key)?.map(|text| parse(text.trim()).ok_or_else(|| unreadable(text))).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value as Json, json};

    fn read(json: Json) -> Result<Step, Problem> {
        Step::read(&Node::from_json(&json))
    }

    #[test]
    fn three_spellings_become_one_model() {
        let click = Command::Click { label: "Save".into() };
        assert_eq!(read(json!({"click": "Save"})).unwrap().command, click);
        assert_eq!(read(json!({"type": "click", "target": "Save"})).unwrap().command, click);
        assert_eq!(read(json!({"type": "nav", "nav_action": "click", "nav_target": "Save"})).unwrap().command, click);
        assert_eq!(
            read(json!({"type": "nav", "nav_action": "sidebar", "nav_target": "A"})).unwrap().verb.name,
            "sidebar"
        );
        for plain in [json!("Click Save"), json!({"action": "Click Save"}), json!({"type": "", "action": "Click Save"})]
        {
            let step = read(plain).unwrap();
            assert_eq!((step.command, step.action.as_deref()), (Command::Interact, Some("Click Save")));
        }
    }

    #[test]
    fn common_fields_are_read() {
        let step =
            read(json!({"click": "Edit", "in": "dev-3", "nth": 2, "timeout": "500ms", "continue_on_error": true}))
                .unwrap();
        assert_eq!(step.summary, "Click “Edit” in “dev-3”");
        assert_eq!((step.nth.unwrap().get(), step.timeout.as_millis(), step.continue_on_error), (2, 500, true));
    }

    #[test]
    fn harmless_unknown_keys_are_allowed() {
        assert!(read(json!({"click": "Save", "note": "x", "id": 4, "selected": "y", "owner": {"team": "a"}})).is_ok());
        assert!(read(json!({"http": "GET /", "expect": {"status": 200}})).is_ok());
    }

    #[test]
    fn each_fault_names_its_fix() {
        for (step, fault, fix) in [
            (json!({"clik": "Save"}), "no verb `clik`", "write `click`"),
            (json!({"clik": "Save", "action": "Save it"}), "no verb `clik`", "write `click`"),
            (json!({"teleport": "Home"}), "no verb `teleport`", "open, click"),
            (json!({"type": "nav", "nav_action": "sidebr"}), "no verb `sidebr`", "write `sidebar`"),
            (json!({"click": "Save", "expcted": "x"}), "`expcted`", "write `expected`"),
            (json!({"action": "Save", "Expected Result": "x"}), "`Expected Result`", "write `expected`"),
            (json!({"click": "Save", "expect_txt": "x"}), "`expect_txt`", "write `expect_text`"),
            (json!({"click": "Save", "expect_text": "x"}), "two verbs", "- expect_text:"),
            (json!({"expect_text": "Status", "value": "Active"}), "takes no `value`", "expect_value"),
            (json!({"fill": "Name", "valeu": "x"}), "`valeu`", "write `value`"),
            (json!({"fill": "Name"}), "needs `value`", "add a `value:`"),
            (json!({"click": null}), "has no label", "after `click:`"),
            (json!({"click": ["Save"]}), "must be text", "quotes"),
            (json!({"click": "Save", "nth": 0}), "`nth` cannot be `0`", "from 1"),
            (json!({"click": "Save", "timeout": 30}), "`timeout` cannot be `30`", "30s"),
            (json!({"press": "Entr"}), "no key `Entr`", "`Enter`"),
            (json!({}), "nothing to do", "give it a verb"),
        ] {
            let problem = read(step.clone()).unwrap_err();
            assert!(problem.fault.contains(fault) && problem.fix.contains(fix), "{step}: {problem:?}");
        }
    }
}
