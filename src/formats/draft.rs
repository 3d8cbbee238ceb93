//! A case that is being gathered from a file, part by part.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::Found;
use super::prose::{html, line};
use super::role::Role;
use crate::case::{Node, Problem, Value};

/// The key that holds, by their own names, the columns and labels that mean nothing to Casebook.
pub const FIELDS: &str = "fields";

const LONGEST_SECTION: usize = 1024;

/// The order in which a person would write the keys. Others come between the description and the preconditions.
const FIRST_KEYS: [&str; 9] =
    ["id", "title", "section", "project", "priority", "type", "tags", "reference", "description"];
const LAST_KEYS: [&str; 5] = ["preconditions", "steps", "postconditions", "after", FIELDS];

#[derive(Debug, Default)]
pub struct Draft {
    pub keys: Node,
    pub steps: Vec<Node>,
    pub problems: Vec<Problem>,
    pub origin: Option<String>,
}

impl Draft {
    pub fn at(line: u32) -> Self {
        Self { keys: Node { line, ..Node::empty_map() }, ..Self::default() }
    }

    pub fn get(&self, role: Role) -> Option<&str> {
        self.keys.text_at(role.key()?)
    }

    /// Adds a part that was called `name`. A second value for a part that has only one is kept as a field.
    pub fn put(&mut self, role: Role, name: &str, written: &str, line: u32) {
        let text = clean(written);
        if text.is_empty() {
            return;
        }
        let Some(key) = role.key() else { return keep(&mut self.keys, name, &text, line) };
        match role {
            Role::Preconditions | Role::Postconditions | Role::Cleanup => {
                self.put_items(role, line::items(&line::of_cell(&text, line)));
            }
            Role::Tags | Role::Platforms | Role::EnvironmentKeys => {
                let words = text.split([',', ';', '\n']).map(|word| word.trim_matches([' ', '`', '[', ']']));
                self.extend(key, words.filter(|word| !word.is_empty()).map(|word| text_at(word, line)));
            }
            Role::Description => append(&mut self.keys, key, &text, line),
            _ => {
                let text = if role == Role::Section { section_name(&text) } else { &text };
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                match self.keys.text_at(key) {
                    None => self.keys.set(key, text_at(text, line)),
                    Some(known) if known == text => {}
                    Some(_) => keep(&mut self.keys, name, &text, line),
                }
            }
        }
    }

    pub fn put_items(&mut self, role: Role, items: Vec<line::Item>) {
        let said = items.into_iter().filter(|item| !is_nothing(&item.text));
        self.extend(role.key().unwrap_or(FIELDS), said.map(|item| text_at(item.text, item.line)));
    }

    /// Adds to the list under `key`. A text that is there becomes its first item.
    pub fn extend(&mut self, key: &str, items: impl IntoIterator<Item = Node>) {
        let mut items = items.into_iter().peekable();
        let Some(line) = items.peek().map(|first| first.line) else { return };
        match self.keys.get_mut(key) {
            Some(Node { value: Value::List(known), .. }) => known.extend(items),
            known => {
                let first = known.filter(|node| !node.is_absent()).map(std::mem::take);
                self.keys.set(key, Node { line, ..Node::list(first.into_iter().chain(items)) });
            }
        }
    }

    /// Takes over the steps of `other`, and the parts that this case lacks.
    pub fn absorb(&mut self, other: Self) {
        self.steps.extend(other.steps);
        self.problems.extend(other.problems);
        let Value::Map(entries) = other.keys.value else { return };
        for (key, node) in entries {
            match (self.keys.get(&key), node.value) {
                (None, value) => self.keys.set(&key, Node { value, line: node.line }),
                (_, Value::List(items)) => self.extend(&key, items),
                (_, Value::Map(fields)) if key == FIELDS => {
                    fields.iter().for_each(|(name, it)| keep(&mut self.keys, name, &it.inline(), it.line));
                }
                (Some(known), value) if known.value == value => {}
                (_, Value::Text(text)) if key == "description" => append(&mut self.keys, &key, &text, node.line),
                (_, value) => keep(&mut self.keys, &key, &Node::from(value).inline(), node.line),
            }
        }
    }

    /// Adds to what the last step expects, or else adds a step that only checks.
    pub fn expect(&mut self, expected: &str, line: u32) {
        match self.steps.last_mut() {
            _ if is_nothing(expected) => {}
            Some(last) if last.is_map() => append(last, "expected", expected, line),
            Some(last) => *last = step(&last.inline(), expected, "", last.line),
            None => self.steps.push(step("", expected, "", line)),
        }
    }

    /// Where a case has results and no action, its title says what to do. Checking the results alone could pass it.
    pub fn act_on_title(&mut self, stem: &str) {
        if self.origin.is_none()
            && self
                .steps
                .iter()
                .all(|step| step.entries().iter().all(|(key, _)| key == "expected" || key == FIELDS) && step.is_map())
        {
            let title = self.get(Role::Title).unwrap_or(stem).to_owned();
            if let Some(first) = self.steps.first_mut() {
                first.set_after(&[], "action", text_at(title, first.line));
            }
        }
    }

    pub fn finish(mut self) -> Found {
        if self.keys.get("steps").is_none() || !self.steps.is_empty() {
            self.steps.shrink_to_fit();
            let line = self.steps.first().map_or(self.keys.line, |first| first.line);
            self.keys.set("steps", Node { value: Value::List(self.steps), line });
        }
        if let Value::Map(entries) = &mut self.keys.value {
            let place = |keys: &[&str], key: &str| keys.iter().position(|known| *known == key);
            entries.sort_by_key(|(key, _)| (place(&LAST_KEYS, key), place(&FIRST_KEYS, key).unwrap_or(usize::MAX)));
            entries.shrink_to_fit();
        }
        Found { key: String::new(), document: self.keys, problems: self.problems, origin: self.origin }
    }
}

/// A section's name comes once, and is copied into each of its cases.
pub fn section_name(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_SECTION)]
}

/// A step in plain English. Parts that say nothing are left out.
pub fn step(action: &str, expected: &str, data: &str, line: u32) -> Node {
    let parts = [("action", action), ("data", data), ("expected", expected)];
    let is_said = |(key, text): &(&str, &str)| if *key == "action" { !text.is_empty() } else { !is_nothing(text) };
    let mut entries = Vec::with_capacity(parts.iter().filter(|part| is_said(part)).count());
    entries.extend(parts.into_iter().filter(is_said).map(|(key, text)| (key.to_owned(), text_at(text, line))));
    Node { value: Value::Map(entries), line }
}

pub fn text_at(text: impl Into<String>, line: u32) -> Node {
    Node { line, ..Node::text(text) }
}

/// Keeps a value among the `fields` of a case or a step.
pub fn keep(owner: &mut Node, name: &str, text: &str, line: u32) {
    if !owner.get(FIELDS).is_some_and(Node::is_map) {
        let former = owner.remove(FIELDS).map(|former| (FIELDS.to_owned(), former));
        owner.set(FIELDS, Node { value: Value::Map(former.into_iter().collect()), line });
    }
    owner.get_mut(FIELDS).into_iter().for_each(|fields| append(fields, name, text, line));
}

/// Adds a line to the text under `key`.
pub fn append(map: &mut Node, key: &str, text: &str, line: u32) {
    match map.get_mut(key) {
        Some(Node { value: Value::Text(known), .. }) => known.extend(["\n", text]),
        Some(known) if !known.is_absent() => known.value = Value::Text(format!("{}\n{text}", known.inline())),
        _ => map.set(key, text_at(text, line)),
    }
}

/// True for what people put where they have nothing to say.
pub fn is_nothing(text: &str) -> bool {
    let word = text.trim_matches(['.', '-', '–', '—', ' ']);
    ["", "n/a", "none"].iter().any(|nothing| word.eq_ignore_ascii_case(nothing))
}

/// Text without what only tells where it was typed: line ends, no-break spaces, loose accents and pasted HTML.
pub fn clean(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'<') {
        return Cow::Borrowed(text.trim());
    }
    let plain = html::to_text(&plain_text(text)).into_owned();
    Cow::Owned(plain.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned())
}

/// As [`clean`], for a whole document, whose markup and indentation mean something.
pub fn plain_text(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.to_owned();
    }
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let is_seen = |c: &char| {
        matches!(c, '\n' | '\t') || !c.is_control() && !matches!(c, '\u{200b}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let seen = text.chars().filter(is_seen).map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c });
    if unicode_normalization::is_nfc(text) { seen.collect() } else { seen.nfc().collect() }
}
