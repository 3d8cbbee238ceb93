//! What recorded steps take over from the step that they replace.

use regex::{Captures, Regex};

use crate::case::catalogue::Op;
use crate::case::{Condition, DEFAULT_TIMEOUT, Header, Node, Step, Value, Written, movable_capture};

const ITEM: &str = "item";

/// A replaced step's comments and notes stay with the first new step, and what it checked is checked after the last.
pub(super) fn inherit(stale: &Node, recorded: &mut [Node]) {
    let (Some(last), step) = (recorded.len().checked_sub(1), Step::read(stale).ok()) else { return };
    recorded[0].line = stale.line;
    let items = items_of(stale);
    generalise(recorded, &items.into_iter().map(|item| (ITEM.to_owned(), item)).collect::<Vec<_>>());
    let is_action = |node: &Node| Step::read(node).is_ok_and(|step| !step.command.is_check());
    let acting = recorded.iter().rposition(is_action).unwrap_or(last);
    let may_be_polled = !stale.lines_at("expected").is_empty()
        || Step::read(&recorded[last]).is_ok_and(|step| step.command.may_be_polled());
    // The first of several steps may change what a condition asks of the page.
    let reach = |conditions: &[Condition]| {
        if conditions.iter().any(|it| matches!(it, Condition::Check(_))) { 0..=0 } else { 0..=last }
    };
    for (key, value) in stale.entries() {
        let heirs = match (key.as_str(), &step) {
            ("expected", _) => last..=last,
            ("continue_on_error", _) => 0..=last,
            ("wait_for_content_change", _) => acting..=acting,
            ("if", Some(step)) => reach(&step.only_if),
            ("unless", Some(step)) => reach(&step.unless),
            ("if" | "unless", None) => 0..=0,
            ("poll", _) if may_be_polled => last..=last,
            ("timeout", Some(step)) if step.timeout > Some(DEFAULT_TIMEOUT) => 0..=last,
            ("action", Some(step)) if step.command.verb.op != Op::Interact => last..=last,
            (key, _) if is_note(stale, key) => {
                offer(&mut recorded[0], key, value);
                continue;
            }
            _ => continue,
        };
        recorded[heirs].iter_mut().for_each(|heir| heir.set(key, value.clone()));
    }
    movable_capture(stale).into_iter().for_each(|capture| recorded[last].set("capture", capture));
    if let Some(list) = stale.get("for_each").filter(|list| !list.is_absent()) {
        if !recorded.iter().any(names_item_itself) {
            keep_item_in_place(stale, &mut recorded[last]);
        }
        let is_any_repeated = recorded.iter().any(names_item);
        let repeated =
            recorded.iter_mut().enumerate().filter(|(at, it)| names_item(it) || !is_any_repeated && *at == last);
        repeated.for_each(|(_, step)| step.set("for_each", list.clone()));
    }
}

/// Each of these replaced steps that was recorded again as it stood keeps its comments and notes.
pub(super) fn recognise(replaced: &[Node], recorded: &mut [Node]) {
    let mut next = 0;
    for old in replaced {
        let is_same = |new: &Node| {
            new.entries().iter().all(|(key, value)| old.get(key).is_some_and(|it| it.inline() == value.inline()))
        };
        let Some(at) = (next..recorded.len()).find(|at| is_same(&recorded[*at])) else { continue };
        recorded[at].line = old.line;
        for (key, value) in old.entries().iter().filter(|(key, _)| is_note(old, key)) {
            offer(&mut recorded[at], key, value);
        }
        next = at + 1;
    }
}

/// A key that neither the step's verb nor its capture reads.
fn is_note(step: &Node, key: &str) -> bool {
    let is_captures = movable_capture(step).is_some_and(|capture| capture.get(key).is_some() && key != "name");
    Written::of(step).is_ok_and(|written| !written.owns(key) && written.verb.field(key).is_none()) && !is_captures
}

/// A key that would mean something to the new step is kept as a key of the author's own.
fn offer(step: &mut Node, key: &str, value: &Node) {
    let mut tried = step.clone();
    tried.set(key, value.clone());
    let is_idle = step.get(key).is_none() && is_note(&tried, key) && Step::read(&tried).is_ok();
    step.set(&if is_idle { key.to_owned() } else { format!("x-{key}") }, value.clone());
}

fn items_of(step: &Node) -> Vec<Node> {
    match step.text_at("for_each") {
        Some(text) => Header::split_tags(text).into_iter().map(Node::text).collect(),
        None => step.get("for_each").map(Node::items).unwrap_or_default().to_vec(),
    }
}

fn names_item(node: &Node) -> bool {
    let text = node.inline();
    ['}', '.'].iter().any(|next| text.contains(&format!("${{{ITEM}{next}")))
}

/// In what it does, and not only in what it expects.
fn names_item_itself(step: &Node) -> bool {
    places_of(step).iter().filter_map(|key| step.get((*key)?)).any(names_item)
}

/// The keys of a step's target, its region and its value.
fn places_of(step: &Node) -> [Option<&'static str>; 3] {
    let written = Written::of(step).ok().filter(|written| written.verb.op != Op::LongForm);
    let value = written.and_then(|written| written.verb.field("value")).map(|field| field.key);
    [written.and_then(|written| written.target_key), Some("in"), value]
}

/// The items of a list that a variable holds are unknown here, so they stay where the stale step had them.
fn keep_item_in_place(stale: &Node, step: &mut Node) {
    for (old, new) in places_of(stale).into_iter().zip(places_of(step)) {
        if let Some((text, key)) = old.and_then(|key| stale.get(key)).filter(|text| names_item(text)).zip(new) {
            step.set(key, text.clone());
        }
    }
}

/// Writes `${name}` wherever the steps spell out one of these values, and `${name.key}` for a part of a map.
pub(super) fn generalise(steps: &mut [Node], values: &[(String, Node)]) {
    let mut spelled: Vec<(&str, String)> = Vec::new();
    for (name, value) in values {
        let parts = value.entries().iter().map(|(key, part)| (part, format!("${{{name}.{key}}}")));
        let all = parts.chain([(value, format!("${{{name}}}"))]).filter(|(node, _)| !node.is_absent());
        spelled.extend(all.filter_map(|(node, reference)| Some((node.as_text()?, reference))));
    }
    spelled.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
    let whole = |(text, _): &(&str, String)| format!(r"\b{{start-half}}{}\b{{end-half}}|", regex::escape(text));
    // A reference that is there already is passed over whole.
    let Ok(any) = Regex::new(&format!(r"{}\$\{{[^}}]*\}}", spelled.iter().map(whole).collect::<String>())) else {
        return;
    };
    let reference = |found: &Captures<'_>| {
        spelled.iter().find(|(text, _)| *text == &found[0]).map_or(&found[0], |(_, it)| it.as_str()).to_owned()
    };
    for node in steps.iter_mut().flat_map(Node::children_mut) {
        if let Value::Text(text) = &mut node.value {
            *text = any.replace_all(text, reference).into_owned();
        }
    }
}
