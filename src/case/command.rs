//! What a step does: a verb, its target and its own fields.

use std::time::Duration;

use super::catalogue::{Family, Kind, Op, Verb, page, server};
use super::{Node, Problem, Value, Written, credentials, scalars};

static NOTHING: Node = Node { value: Value::Empty, line: 0 };

#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    pub verb: &'static Verb,
    pub target: String,
    /// The verb's own keys. For a verb of the long form, every key that is not common to all steps.
    pub fields: Node,
    /// False until the runner has replaced the `${…}` references in its texts.
    pub is_expanded: bool,
}

impl Command {
    pub(super) fn read(step: &Node, written: &Written) -> Result<Self, Problem> {
        let verb = written.verb;
        let is_own = |key: &str| match verb.op {
            Op::LongForm => !written.owns(key) && verb.field(key).is_none(),
            _ => verb.fields.iter().any(|field| field.key == key),
        };
        for field in verb.fields {
            match step.get(field.key) {
                Some(node) => field.check_shape(field.key, node)?,
                None if field.is_required => return Err(missing(step, verb, field.key)),
                None => {}
            }
        }
        let fields = Value::Map(step.entries().iter().filter(|(key, _)| is_own(key)).cloned().collect()).into();
        let command = Self { verb, target: read_target(step, written)?, fields, is_expanded: false };
        command.validate().map_err(|problem| {
            let key = problem.key.as_deref().filter(|key| *key != verb.name).or(written.target_key);
            let line = key.and_then(|key| step.get(key)).unwrap_or(step).line;
            Problem { line, key: key.map(str::to_owned), ..problem }
        })?;
        Ok(command)
    }

    /// Finds values that the verb cannot work with. One that depends on a variable waits until it is expanded.
    pub fn validate(&self) -> Result<(), Problem> {
        let target = self.verb.target.iter().map(|field| (field, self.verb.name, self.target.as_str()));
        let fields = self.verb.fields.iter().map(|field| (field, field.key, self.optional(field.key).unwrap_or("")));
        for (field, key, text) in target.chain(fields) {
            if field.kind == Kind::Name || !self.is_open(text) {
                field.check_text(key, text)?;
            }
        }
        (self.verb.validate)(self)
    }

    /// True for a text of this command that a variable may still change.
    pub fn is_open(&self, text: &str) -> bool {
        !self.is_expanded && text.contains('{')
    }

    /// A field of any shape; empty if the step does not have it.
    pub fn data(&self, key: &str) -> &Node {
        self.fields.get(key).unwrap_or(&NOTHING)
    }

    /// A field's text as typed; empty if the step does not have it.
    pub fn text(&self, key: &str) -> &str {
        self.data(key).as_text().unwrap_or_default()
    }

    pub fn optional(&self, key: &str) -> Option<&str> {
        self.fields.text_at(key)
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        self.fields.lines_at(key)
    }

    pub fn flag(&self, key: &str) -> bool {
        scalars::flag(self.text(key)) == Some(true)
    }

    pub fn duration(&self, key: &str) -> Option<Duration> {
        scalars::duration(self.text(key))
    }

    /// True if it verifies itself. A request or a query does so only with an `expect`.
    pub fn is_check(&self) -> bool {
        self.verb.family == Family::Check
            || matches!(self.verb.op, Op::Server(_)) && !self.data("expect").entries().is_empty()
    }

    /// True for a check that changes nothing, so that it may be repeated.
    pub fn is_repeatable(&self) -> bool {
        let first_word = self.target.split_whitespace().next().unwrap_or_default().to_uppercase();
        match self.verb.op {
            Op::Page(page::Op::Download | page::Op::Dialog) => false,
            Op::Server(server::Op::Http | server::Op::DbQuery) => {
                ["GET", "HEAD", "SELECT"].contains(&first_word.as_str())
            }
            Op::Device(op) => op == super::catalogue::device::Op::ParamGpv,
            _ => self.verb.family == Family::Check,
        }
    }

    /// What a script changes is for its author to know, so the step's own `poll` may repeat it.
    pub fn may_be_polled(&self) -> bool {
        self.is_repeatable() || self.verb.op == Op::Server(server::Op::Script)
    }

    /// The procedure that this command runs, if it runs one.
    pub fn callee(&self) -> Option<&str> {
        match self.verb.op {
            Op::LongForm => Some(self.verb.name),
            Op::Flow(super::catalogue::flow::Op::Call) => Some(self.target.trim()),
            _ => None,
        }
    }

    /// The variables that this command gives a value: its target if that is a name, and the keys of `remember`.
    pub fn remembered_names(&self) -> impl Iterator<Item = &str> {
        let own = self.verb.target.iter().filter(|field| field.kind == Kind::Name).map(|_| self.target.trim());
        own.chain(self.data("remember").entries().iter().map(|(name, _)| name.as_str()))
    }

    /// What it types into a password field, sends under a key that names a credential, or has in an address.
    pub fn passwords(&self) -> Vec<&str> {
        let sent = self.fields.entries().iter().filter(|(key, _)| !matches!(key.as_str(), "remember" | "expect"));
        let mut found = credentials::in_address(&self.target);
        found.extend(self.target.split_once('?').into_iter().flat_map(|(_, query)| credentials::named_in(query)));
        let types = self.verb.op == Op::LongForm
            || ["fill", "type_keys", "expect_value", "set", "param_gpv"].contains(&self.verb.name);
        if self.verb.op == Op::Server(server::Op::Http) {
            found.extend(
                [&self.target, self.text("body"), self.text("json")].into_iter().flat_map(credentials::named_in),
            );
        }
        if matches!(self.verb.op, Op::Device(_)) {
            found.extend(credentials::of_parameter(&self.fields));
        }
        for (key, node) in sent {
            credentials::collect_sent(if key == "value" && types { &self.target } else { key }, node, &mut found);
        }
        found
    }

    /// The command as a line to read, such as `Fill “Password” with “${secrets.QA}”`.
    pub fn summary(&self) -> String {
        let mut line = self.verb.label.to_owned();
        if !self.target.is_empty() {
            line += &format!(" “{}”", self.target);
        }
        for field in self.verb.fields.iter().filter(|field| !field.joiner.is_empty()) {
            if field.is_required || !self.data(field.key).is_absent() {
                line += &format!(" {} “{}”", field.joiner, self.data(field.key).inline());
            }
        }
        line
    }
}

fn read_target(step: &Node, written: &Written) -> Result<String, Problem> {
    let (verb, Some(key)) = (written.verb, written.target_key) else { return Ok(String::new()) };
    let node = step.get(key).unwrap_or(&NOTHING);
    let field = match &verb.target {
        _ if verb.op == Op::LongForm => return Ok(node.inline()),
        Some(field) => field,
        None if node.is_absent() || node.as_text().and_then(scalars::flag) == Some(true) => return Ok(String::new()),
        None => {
            let fault = format!("`{}` takes nothing after it", verb.name);
            return Err(Problem::new(node.line, fault, format!("write `{key}: true`")).at_key(key));
        }
    };
    field.check_shape(key, node)?;
    let text = node.inline();
    if field.is_required && text.trim().is_empty() {
        let fault = format!("`{}` has no {}", verb.name, field.label.to_lowercase());
        let fix = format!("write it after `{key}:`, in quotes if it starts with `#`");
        return Err(Problem::new(step.line, fault, fix).at_key(key));
    }
    Ok(text)
}

pub(super) fn missing(step: &Node, verb: &Verb, key: &str) -> Problem {
    Problem::new(step.line, format!("`{}` needs `{key}`", verb.name), format!("add a `{key}:` line to this step"))
        .at_key(key)
}
