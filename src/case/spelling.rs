//! The three ways to write a step, and where each keeps its verb and target.

use super::catalogue::{self, INTERACT, Op, Verb};
use super::{Node, Problem, capture, nearest};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `click: Save`
    Short,
    /// `action: Click "Save"`, or that sentence alone.
    Plain,
    /// `type: nav` with `nav_action`, or `type: <verb>`.
    Long,
}

/// How one step is written.
#[derive(Debug, Clone, Copy)]
pub struct Written {
    pub verb: &'static Verb,
    pub spelling: Spelling,
    /// The key that holds the target, or would hold it.
    pub target_key: Option<&'static str>,
}

impl Written {
    pub fn of(step: &Node) -> Result<Self, Problem> {
        if let Some(kind) = step.text_at("type") {
            return Self::long(step, kind);
        }
        let mut verbs: Vec<&Verb> = step.entries().iter().filter_map(|(key, _)| catalogue::short_verb(key)).collect();
        verbs.retain(|verb| verb.name != capture::CAPTURE || !capture::follows_sentence(step));
        // `remember` is also a field of other verbs, and `capture` a declaration that any step may carry.
        let is_field = |name: &str| verbs.iter().any(|verb| verb.field(name).is_some());
        if let Some(&verb) = verbs.iter().find(|verb| !is_field(verb.name)).or(verbs.first()) {
            return Ok(Self { verb, spelling: Spelling::Short, target_key: Some(verb.name) });
        }
        Self::plain(step)
    }

    /// True for a key that says which verb this is, or holds its target.
    pub fn owns(&self, key: &str) -> bool {
        Some(key) == self.target_key || self.spelling != Spelling::Short && matches!(key, "type" | "nav_action")
    }

    /// Gives a map another verb in the spelling that it has, and tells which key now holds its target.
    /// `old` is `None` for a step that has no verb yet.
    pub fn respell(step: &mut Node, old: Option<Self>, verb: &'static Verb) -> Option<&'static str> {
        let old_key = old.and_then(|old| old.target_key);
        let is_long_only = verb.op == Op::LongForm;
        let new_key = if is_long_only || verb.name == "ai_step" || old.is_some_and(|old| old.spelling == Spelling::Long)
        {
            let is_nav = step.text_at("type") == Some("nav") || is_long_only;
            let is_nav = is_nav && !catalogue::MEASUREMENTS.has(verb.name);
            if is_nav && verb.name != INTERACT {
                step.set_after(&[], "type", Node::text("nav"));
                step.set_after(&["type"], "nav_action", Node::text(verb.name));
            } else {
                step.remove("nav_action");
                step.set_after(&[], "type", Node::text(verb.name));
            }
            Self::of(step).ok().and_then(|written| written.target_key).filter(|_| verb.name != INTERACT)
        } else {
            verb.has_short_form().then_some(verb.name)
        };
        match (old_key, new_key) {
            (Some(old_key), Some(new_key)) => step.rename(old_key, new_key),
            (Some(old_key), None) => drop(step.remove(old_key)),
            (None, _) => {}
        }
        new_key
    }

    fn long(step: &Node, kind: &str) -> Result<Self, Problem> {
        let key = if kind == "nav" { "nav_action" } else { "type" };
        let name = step.text_at(key).ok_or_else(|| {
            Problem::new(step.line, "a `nav` step needs `nav_action`", "add a `nav_action:` line to this step")
                .at_key(key)
        })?;
        let line = step.get(key).map_or(step.line, |node| node.line);
        let verb = catalogue::verb(name).ok_or_else(|| {
            let meant = nearest(name, catalogue::all().map(|verb| verb.name));
            let problem = unknown_verb(line, name, meant).at_key(key);
            let own = || format!("for a procedure of the project's, write `call: {name}`");
            if kind == "nav" && meant.is_none() { Problem { fix: own(), ..problem } } else { problem }
        })?;
        let target_key = match verb.target {
            _ if verb.op == Op::Interact => None,
            _ if kind == "nav" || step.get("nav_target").is_some() => Some("nav_target"),
            Some(_) if name == "db_query" => {
                ["query", "sql"].into_iter().find(|key| step.get(key).is_some()).or(Some("target"))
            }
            Some(_) if name == "chat_ask" && step.get("question").is_some() => Some("question"),
            // A capture's `target` is its element.
            Some(_) if name == capture::CAPTURE => Some("name"),
            Some(_) => catalogue::device::target_key(name).filter(|_| step.get("target").is_none()).or(Some("target")),
            None => None,
        };
        Ok(Self { verb, spelling: Spelling::Long, target_key })
    }

    fn plain(step: &Node) -> Result<Self, Problem> {
        let verb = catalogue::verb(INTERACT).expect("the catalogue declares plain English");
        let strangers =
            step.entries().iter().filter(|(key, _)| verb.field(key).is_none() && key != "value" && key != "type");
        let names = || catalogue::verbs().map(|verb| verb.name);
        if let Some((key, node, meant)) =
            strangers.clone().find_map(|(key, node)| Some((key, node, nearest(key, names())?)))
        {
            return Err(unknown_verb(node.line, key, Some(meant)).at_key(key));
        }
        if step.get("nav_action").is_some() {
            return Err(Problem::new(step.line, "`nav_action` needs `type: nav`", "add `type: nav` to this step"));
        }
        let has_words = match step.as_text() {
            Some(_) => !step.is_absent(),
            None => step.text_at("action").is_some() || !step.lines_at("expected").is_empty(),
        };
        match strangers.clone().next() {
            _ if has_words => Ok(Self { verb, spelling: Spelling::Plain, target_key: None }),
            Some((key, node)) => Err(unknown_verb(node.line, key, None).at_key(key)),
            None => {
                let fix = "give it a verb, such as `click: Save`, or describe it under `action`";
                Err(Problem::new(step.line, "this step says nothing to do", fix).at_key("action"))
            }
        }
    }
}

fn unknown_verb(line: u32, found: &str, meant: Option<&str>) -> Problem {
    let fix = match meant {
        Some(name) => format!("write `{name}`"),
        None => {
            let runnable = catalogue::verbs().filter(|verb| verb.has_short_form());
            format!("use one of {}", runnable.map(|verb| verb.name).collect::<Vec<_>>().join(", "))
        }
    };
    Problem::new(line, format!("there is no verb `{found}`"), fix)
}
