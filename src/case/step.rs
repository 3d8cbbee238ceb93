//! One step, whichever way it was written.

use std::num::NonZeroU32;
use std::time::Duration;

use super::catalogue::{self, COMMON_FIELDS, Family, INTERACT, Op};
use super::command::missing;
use super::{Command, Condition, Node, Problem, Spelling, Written, nearest, scalars};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// In one list, and in a procedure with all that it calls.
pub const MOST_STEPS: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Step {
    pub command: Command,
    pub action: Option<String>,
    pub expected: Option<String>,
    /// Test data, which may supply the values of a plain-English action.
    pub data: Option<String>,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub timeout: Option<Duration>,
    /// The first wait of bounded polling.
    pub poll: Option<Duration>,
    pub only_if: Vec<Condition>,
    pub unless: Vec<Condition>,
    pub for_each: Option<Node>,
    /// From `as`: whose browser the step uses.
    pub user: Option<String>,
    pub waits_for_change: bool,
    /// The `capture` that it declares, as the step that follows its expectations.
    pub capture: Option<Box<Self>>,
    pub continue_on_error: bool,
    /// The keys that are neither its verb's nor remarks. The long form gives its procedure those that this takes.
    pub other_keys: Vec<String>,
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
        if let Some(beyond) = list.items().get(MOST_STEPS) {
            let fault = format!("`{key}` has more than {MOST_STEPS} steps");
            problems.push(Problem::new(beyond.line, fault, "split the case").at_key(key));
            return Some(Vec::new());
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
        refuse_dropped_checks(node, &written)?;
        let command = Command::read(node, &written)?;
        for (field, value) in COMMON_FIELDS.iter().filter_map(|field| Some((field, node.get(field.key)?))) {
            // Several expectations may be a list.
            if field.key != "expected" {
                field.check_shape(field.key, value)?;
            }
            let text = node.text_at(field.key).unwrap_or_default();
            field.check_text(field.key, text).map_err(|problem| Problem { line: value.line, ..problem })?;
        }
        let owned = |key: &str| node.text_at(key).map(str::to_owned);
        let flag = |key: &str| node.text_at(key).and_then(scalars::flag) == Some(true);
        let step = Self {
            command,
            action: node.as_text().map(str::to_owned).or_else(|| owned("action")),
            expected: Some(node.lines_at("expected").join("\n")).filter(|text| !text.is_empty()),
            data: owned("data"),
            within: owned("in"),
            nth: node.text_at("nth").and_then(|text| text.trim().parse().ok()),
            timeout: node.text_at("timeout").and_then(scalars::duration),
            poll: node.text_at("poll").and_then(scalars::duration),
            only_if: Condition::read_all(node, "if")?,
            unless: Condition::read_all(node, "unless")?,
            for_each: node.get("for_each").filter(|list| !list.is_absent()).cloned(),
            user: owned("as"),
            waits_for_change: flag("wait_for_content_change"),
            capture: super::capture::declared(node, &written)?.map(Box::new),
            continue_on_error: flag("continue_on_error"),
            other_keys: other_keys(node, &written),
            line: node.line,
        };
        super::capture::refuse_idle_place(&step)?;
        let is_polled_in_vain = step.poll.is_some() && step.expected.is_none() && step.command.callee().is_none();
        if is_polled_in_vain
            && !step.command.may_be_polled()
            && !matches!(step.command.verb.op, Op::Interact | Op::Agent(_))
        {
            let fault = format!("`poll` repeats only checks, and this `{}` would be done again", written.verb.name);
            return Err(Problem::new(node.line, fault, "put `poll` on the check that follows").at_key("poll"));
        }
        if step.command.verb.op == Op::Interact && step.action.is_none() && step.expected.is_none() {
            return Err(missing(node, written.verb, "action"));
        }
        Ok(step)
    }

    /// A step that does nothing but expect what a sentence says.
    pub fn expecting(sentence: &str, line: u32) -> Self {
        let verb = catalogue::verb(INTERACT).expect("the catalogue declares plain English");
        Self {
            command: Command { verb, target: String::new(), fields: Node::default(), is_expanded: false },
            action: None,
            expected: Some(sentence.to_owned()),
            data: None,
            within: None,
            nth: None,
            timeout: None,
            poll: None,
            only_if: Vec::new(),
            unless: Vec::new(),
            for_each: None,
            user: None,
            waits_for_change: false,
            capture: None,
            continue_on_error: false,
            other_keys: Vec::new(),
            line,
        }
    }

    /// The step as a line to read, such as `Click “Edit” in “dev-003”`.
    pub fn summary(&self) -> String {
        let mut line = match self.command.verb.op {
            _ if self.command.verb.name == "ai_step" && self.action.is_some() => {
                self.action.clone().unwrap_or_default()
            }
            Op::Interact => self.action.clone().or_else(|| self.expected.clone()).unwrap_or_default(),
            _ => self.command.summary() + &self.within.as_ref().map(|it| format!(" in “{it}”")).unwrap_or_default(),
        };
        line.extend(self.for_each.iter().map(|list| format!(" for each of “{}”", list.inline())));
        line.extend(self.user.iter().map(|user| format!(" as “{user}”")));
        line
    }
}

fn other_keys(node: &Node, written: &Written) -> Vec<String> {
    const OF_ANY_STEP: [&str; 7] = ["id", "note", "notes", "comment", "description", "portal", "capture"];
    let is_known = |key: &str| {
        written.owns(key) || written.verb.field(key).is_some() || OF_ANY_STEP.contains(&key) || key.starts_with("x-")
    };
    node.entries().iter().filter(|(key, it)| !is_known(key) && !it.is_absent()).map(|(key, _)| key.clone()).collect()
}

/// A key that looks like a check but would be kept as an unknown key must not pass in silence.
fn refuse_dropped_checks(node: &Node, written: &Written) -> Result<(), Problem> {
    let verb = written.verb;
    let has_known_keys = verb.op != Op::LongForm;
    for (at, (key, value)) in node.entries().iter().enumerate() {
        let fault = |fault: String, fix: String| Err(Problem::new(value.line, fault, fix).at_key(key));
        if key == "wait" && verb.name == "wait" && node.entries()[..at].iter().any(|(key, _)| key == "action") {
            let fix = "start a new step with `- wait:`".to_owned();
            return fault("`wait` is a verb, so this step's `action` would not be done".into(), fix);
        }
        if written.owns(key) || verb.field(key).is_some() {
            continue;
        }
        // This verb's name is also a parameter of the long form's checks.
        if key == "expect_state" && verb.op == Op::LongForm && verb.name.ends_with("_verify") {
            continue;
        }
        if let Some(other) = catalogue::short_verb(key)
            .filter(|other| has_known_keys || other.family == Family::Check || written.spelling == Spelling::Short)
        {
            let fix = format!("start a new step with `- {}:`", other.name);
            return fault(format!("this step has two verbs, `{}` and `{}`", verb.name, other.name), fix);
        }
        if key == "value" && has_known_keys && verb.op != Op::Interact && !value.is_absent() {
            let fix = "remove `value`, or use `fill`, `select` or `expect_value`".to_owned();
            return fault(format!("`{}` takes no `value`, so it would be ignored", verb.name), fix);
        }
        if verb.field("expect").is_some() && (matches!(key.as_str(), "status" | "rows") || key.starts_with('$')) {
            return fault(
                format!("`{key}` is not a key, so its check would be dropped"),
                "put it under `expect`".into(),
            );
        }
        let says_check = ["expect", "assert", "verify", "status", "contains"].iter().any(|word| key.starts_with(word));
        if says_check && verb.field("expect").is_some() && key != "expected" && nearest(key, ["expected"]).is_none() {
            let fix = "put it under `expect`, as in `expect: {status: 201}`".to_owned();
            return fault(format!("`{key}` is not a key, so its check would be dropped"), fix);
        }
        let checks = catalogue::verbs().filter(|it| has_known_keys && it.family == Family::Check).map(|it| it.name);
        let own = verb.fields.iter().map(|field| field.key).chain((verb.op == Op::LongForm).then_some("nav_target"));
        let common = ["expected", "in", "nth", "unless", "for_each", "wait_for_content_change"];
        let meant = nearest(key, own.chain(common).chain(checks))
            .or_else(|| nearest(key, ["expected_result"]).map(|_| "expected"));
        if let Some(meant) = meant {
            return fault(format!("`{key}` is not a key, so its check would be dropped"), format!("write `{meant}`"));
        }
    }
    Ok(())
}

/// The text under `key`, which must not be a list or a map.
pub(super) fn scalar<'a>(parent: &'a Node, key: &str) -> Result<Option<&'a str>, Problem> {
    let not_text = |node: &Node| {
        let fix = "put the text in quotes if it starts with `[` or `{`, or holds `: `";
        Problem::new(node.line, format!("`{key}` must be text"), fix).at_key(key)
    };
    parent.get(key).map(|node| node.as_text().ok_or_else(|| not_text(node))).transpose()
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
        let click = read(json!({"click": "Save"})).unwrap().command;
        assert_eq!((click.verb.name, click.target.as_str()), ("click", "Save"));
        assert_eq!(read(json!({"type": "click", "target": "Save"})).unwrap().command, click);
        assert_eq!(read(json!({"type": "nav", "nav_action": "click", "nav_target": "Save"})).unwrap().command, click);
        assert_eq!(
            read(json!({"type": "nav", "nav_action": "sidebar", "nav_target": "A"})).unwrap().command.verb.name,
            "sidebar"
        );
        for plain in [json!("Click Save"), json!({"action": "Click Save"}), json!({"type": "", "action": "Click Save"})]
        {
            let step = read(plain).unwrap();
            assert_eq!((step.command.verb.op, step.action.as_deref()), (Op::Interact, Some("Click Save")));
        }
    }

    #[test]
    fn common_fields_are_read() {
        let step =
            read(json!({"click": "Edit", "in": "dev-3", "nth": 2, "timeout": "500ms", "continue_on_error": true}))
                .unwrap();
        assert_eq!(step.summary(), "Click “Edit” in “dev-3”");
        assert_eq!(
            (step.nth.unwrap().get(), step.timeout.unwrap().as_millis(), step.continue_on_error),
            (2, 500, true)
        );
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
            (json!({"action": "Click Save", "wait": "2s"}), "would not be done", "- wait:"),
            (json!({"wait": "soon"}), "`wait` cannot be `soon`", "30s"),
            (json!({"click": "Save", "if": {"click": "Edit"}}), "in `if`, `click` is not a check", "expect_text"),
            (json!({"call": "login", "with": "ana"}), "must be a map", "name: value"),
            (json!({"click": "A", "if": "${a} == 1 and ${b} == 2"}), "is more than", "a list"),
            (json!({"click": "A", "if": "${a} === 1"}), "is more than", "one comparison"),
            (json!({"http": "GET /", "expected_status": 404}), "would be dropped", "under `expect`"),
            (json!({"download": "Export", "poll": "1s"}), "would be done again", "check that follows"),
            (json!({}), "nothing to do", "give it a verb"),
        ] {
            let problem = read(step.clone()).unwrap_err();
            assert!(problem.fault.contains(fault) && problem.fix.contains(fix), "{step}: {problem:?}");
        }
    }
}
