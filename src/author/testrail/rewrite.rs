//! What a model may change in a case, and the tests that its answer must pass.
//!
//! It rewrites only actions, and only into actions. Every expectation stays as TestRail words it, on a step that does
//! not verify itself, so none can be lost or weakened.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::device::BLOCK;
use crate::case::{Node, Step, Value, settle_types};

pub const VERBS: [&str; 9] = ["open", "click", "double_click", "hover", "check", "uncheck", "fill", "select", "press"];
const FIELDS: [&str; 3] = ["value", "in", "nth"];
const MOST_STEPS: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Enrichment {
    /// `None` once the source has changed, and only the rewrites of unchanged steps are still used.
    pub model: Option<String>,
    pub rewrites: Vec<Rewrite>,
    /// Of the emulated device, as the preconditions ask for them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub action: String,
    pub steps: Vec<Json>,
}

/// True for an action that also says what must hold.
pub fn holds_a_check(action: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = "verif|ensur|assert|expect|validat|observ|should|must|make sure|check(s|ing)? (that|if|whether|for)|confirm (that|the)";
        Regex::new(&format!(r"(?i)\b({words})")).expect("the pattern is valid")
    });
    WORDS.is_match(action)
}

impl Rewrite {
    /// Gives the reason for refusing an answer.
    pub fn accept(action: &str, answer: &Json) -> Result<Self, String> {
        let steps = answer.as_array().filter(|steps| (1..=MOST_STEPS).contains(&steps.len()));
        let steps = steps.ok_or_else(|| format!("it is not a list of 1 to {MOST_STEPS} steps"))?;
        let mut texts = Vec::new();
        for node in steps.iter().map(Node::from_json) {
            let is_offered = |key: &str| VERBS.contains(&key) || FIELDS.contains(&key);
            if !node.is_map() || !node.entries().iter().all(|(key, _)| is_offered(key)) {
                return Err("it does more than act on the page".to_owned());
            }
            let step = Step::read(&node).map_err(|problem| problem.to_string())?;
            let own = node.entries().iter().map(|(_, node)| node.inline());
            let is_far = step.command.verb.name == "open"
                && !matches!(step.command.target.as_bytes(), [b'/'] | [b'/', b'0'..=b'z', ..] if !step.command.target.contains('\\'));
            let reaches = |text: &String| text.contains(['$', '{']) || is_far;
            if !VERBS.contains(&step.command.verb.name) || own.clone().any(|it| reaches(&it) && !action.contains(&it)) {
                return Err("it uses an address or a variable that the step does not name".to_owned());
            }
            texts.extend(own);
        }
        let quoted = action.split(['"', '“', '”']).skip(1).step_by(2).map(str::trim);
        match quoted.into_iter().find(|quoted| texts.iter().all(|text| !text.contains(quoted))) {
            Some(lost) => Err(format!("it leaves out “{lost}”")),
            None => Ok(Self { action: action.to_owned(), steps: steps.clone() }),
        }
    }

    /// The first step is labelled with the action, and the last has its expectations.
    fn in_place_of(&self, original: &Node) -> Vec<Node> {
        let mut steps: Vec<Node> = self.steps.iter().map(Node::from_json).collect();
        let last = steps.len() - 1;
        for (key, node) in original.entries() {
            steps[if key == "expected" { last } else { 0 }].set(key, node.clone());
        }
        steps
    }
}

impl Enrichment {
    pub fn apply(&self, case: &mut Node) {
        if let Some(Node { value: Value::List(steps), .. }) = case.get_mut("steps") {
            let rewritten = |step: &Node| {
                let fits = |it: &&Rewrite| !it.steps.is_empty() && step.text_at("action") == Some(&it.action);
                self.rewrites.iter().find(fits).map_or_else(|| vec![step.clone()], |rewrite| rewrite.in_place_of(step))
            };
            *steps = steps.iter().flat_map(rewritten).collect();
        }
        if let Some(block) = case.get_mut(BLOCK).filter(|_| !self.parameters.is_empty()) {
            let parameters = self.parameters.iter().map(|(path, value)| (path.clone(), Node::text(value)));
            block.set("parameters", Value::Map(parameters.collect()).into());
        }
        settle_types(case);
    }
}
