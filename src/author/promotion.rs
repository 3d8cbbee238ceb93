//! Turns a step whose way has stayed the same into the ordinary steps of that way.

use crate::case::{Evidence, Node, Step};
use crate::run::Phase;
use crate::run::agent::{STABLE_RUNS, Sentence, Trace, Traces, hide_passwords, trace_keys};

/// Keys that are about each action, and so go to every new step.
const FOR_ALL: [&str; 3] = ["as", "timeout", "continue_on_error"];
/// Keys whose meaning the new steps have taken in.
const SPENT: [&str; 9] = ["type", "nav_action", "action", "expected", "evidence_spec", "in", "nth", "data", "poll"];

/// A step that has a trace.
pub struct Candidate {
    /// From 1.
    pub number: usize,
    pub summary: String,
    pub runs: u32,
    /// The case with this step rewritten, or why it cannot be yet.
    pub promoted: Result<Node, String>,
}

/// `steps` are those of `document`.
pub fn candidates(document: &Node, steps: &[Step], traces: &Traces) -> Vec<Candidate> {
    let candidate = |(at, key): (usize, String)| {
        let trace = traces.all.iter().find(|trace| trace.key == key)?;
        let mut nodes = document.get("steps")?.items().to_vec();
        let promoted = replacement(&nodes[at], &steps[at], trace).map(|new| {
            nodes.splice(at..=at, new);
            let mut document = document.clone();
            document.set("steps", Node::list(nodes));
            document
        });
        Some(Candidate { number: at + 1, summary: steps[at].summary(), runs: trace.runs, promoted })
    };
    trace_keys(Phase::Step, steps).into_iter().enumerate().filter_map(candidate).collect()
}

fn replacement(written: &Node, step: &Step, trace: &Trace) -> Result<Vec<Node>, String> {
    if trace.runs < STABLE_RUNS {
        return Err(format!("It has passed the same way in {} of the {STABLE_RUNS} runs that it needs.", trace.runs));
    }
    if trace.given.is_some() {
        return Err("Its way depends on the values of its variables.".into());
    }
    if trace.way.iter().any(|step| step.get("chat_ask").is_some()) {
        return Err("Its checks are about an assistant's answer. Write it as a `chat_ask` step.".into());
    }
    if let Some(key) =
        ["if", "unless", "for_each", "wait_for_content_change"].into_iter().find(|key| written.get(key).is_some())
    {
        return Err(format!("Its `{key}` is about the step as a whole. Move the step into a procedure first."));
    }
    let mut new = trace.way.clone();
    for (name, password) in hide_passwords(&Sentence::words_for_acting(step)).1 {
        let values = new.iter_mut().filter_map(|step| step.get_mut("value"));
        values.for_each(|value| *value = Node::text(value.inline().replace(&name, &password)));
    }
    let actions = new.len();
    let evidence = Evidence::of(&step.command).map_err(|problem| problem.to_string())?;
    let expecting = |expected: Node| Node::from(crate::case::Value::Map(vec![("expected".to_owned(), expected)]));
    let action = step.action.as_deref().unwrap_or_default();
    let claim = Sentence::of(action).claim.or(trace.verifies.then_some(action)).filter(|_| evidence.is_empty());
    new.extend(claim.map(|claim| expecting(Node::text(claim))));
    let mut label_bearer = None;
    for piece in evidence {
        match piece {
            Evidence::Measured(check) => {
                label_bearer = Some(new.len());
                new.push(check);
            }
            Evidence::Judged(sentence) => new.push(expecting(Node::text(sentence))),
            Evidence::File(file) if Evidence::check_download(&file, &mut new[..actions]) => {}
            Evidence::File(_) => return Err("Its way downloads no file.".into()),
        }
    }
    // On a check, words that nothing can read stay the label that they were. Anywhere else they stay an expectation.
    match (written.get("expected").filter(|it| !it.is_absent()), label_bearer) {
        (Some(expected), Some(at)) => new[at].set("expected", expected.clone()),
        (Some(expected), None) => new.push(expecting(expected.clone())),
        (None, _) => {}
    }
    new[0].set("action", Node::text(action));
    for (key, value) in written.entries() {
        let takers = match key.as_str() {
            "poll" => &mut new[actions..],
            key if FOR_ALL.contains(&key) => &mut new[..],
            key if SPENT.contains(&key) => continue,
            _ => &mut new[..1],
        };
        takers.iter_mut().filter(|step| step.get(key).is_none()).for_each(|step| step.set(key, value.clone()));
    }
    new.iter_mut().for_each(Node::forget_lines);
    Ok(new)
}
