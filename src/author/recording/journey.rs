//! A person's gestures, and the steps that they come to. No step holds a password.

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::passwords::{Password, in_address, passwords_of};
use crate::browser::record::Gesture;
use crate::case::Node;
use crate::formats::slug;
use crate::run::{Redactor, Secrets};

pub const MOST_STEPS: usize = 1000;
/// A shorter secret is recognised only as a whole word, since it may be a part of any other.
const SHORTEST_DISTINCT: usize = 8;
/// A shorter secret is named only where it was given as one, since any other step may have the same value by chance.
const SHORTEST_RECOGNISED: usize = 4;
const LONGEST_NAME: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
pub struct Journey {
    gestures: Vec<Gesture>,
    /// Those with a password that are steps no longer. Other steps may still repeat it.
    dropped: Vec<Gesture>,
    /// Names and values.
    known: Vec<(String, String)>,
    /// Ends the name of each new secret.
    suffix: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RecordedStep {
    pub id: String,
    pub node: Node,
    /// Why it may not last.
    pub caveat: Option<&'static str>,
}

/// A journey as it can be shown and saved.
pub struct Written {
    pub steps: Vec<RecordedStep>,
    /// The names and values of the secrets that the steps use, and that do not exist yet.
    pub new_secrets: Vec<(String, String)>,
}

/// Replaces secrets in texts by their names.
struct Naming<'a> {
    secrets: Vec<&'a (String, String)>,
    any: Option<Regex>,
    redactor: Redactor,
}

impl Journey {
    pub fn new(known: &Secrets, suffix: &str) -> Self {
        let known = known.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { gestures: Vec::new(), dropped: Vec::new(), known, suffix: suffix.to_owned() }
    }

    pub fn is_empty(&self) -> bool {
        self.gestures.is_empty()
    }

    /// False if there is no room for it.
    pub fn add(&mut self, gesture: Gesture) -> bool {
        match self.gestures.iter().position(|earlier| earlier.id == gesture.id) {
            // The last one is corrected as the page formats it, and only what comes of that is a password.
            Some(at) if at + 1 == self.gestures.len() => self.gestures[at] = gesture,
            Some(at) => {
                let earlier = std::mem::replace(&mut self.gestures[at], gesture);
                self.drop_gesture(earlier);
            }
            None if self.gestures.len() == MOST_STEPS => return false,
            None => self.gestures.push(gesture),
        }
        true
    }

    /// A gesture stays if another has followed it, which may depend on it.
    /// Each letter retracts the `fill` before it, and the beginnings of a password are no passwords.
    pub fn retract(&mut self, ids: &[String]) {
        while self.gestures.pop_if(|last| ids.contains(&last.id)).is_some() {}
    }

    pub fn remove(&mut self, id: &str) {
        if let Some(at) = self.gestures.iter().position(|gesture| gesture.id == id) {
            let removed = self.gestures.remove(at);
            self.drop_gesture(removed);
        }
    }

    fn drop_gesture(&mut self, gesture: Gesture) {
        let is_kept = |value: &str| self.dropped.iter().flat_map(passwords_of).any(|it| it.value == value);
        if passwords_of(&gesture).iter().any(|it| !is_kept(it.value)) {
            self.dropped.push(gesture);
        }
    }

    /// Without the known secrets that no gesture repeats. It holds the passwords, so it must be stored encrypted.
    pub fn to_keep(&self) -> Self {
        let texts = serde_json::json!([self.gestures, self.dropped]).to_string();
        let mut kept = self.clone();
        kept.known.retain(|(_, value)| Redactor::new([value.as_str()]).finds_secret(&texts));
        kept
    }

    /// False unless the last gesture was a click. A name with digits in it may differ next time.
    pub fn expect_download(&mut self, name: &str) -> bool {
        let Some(click) = self.gestures.last_mut().filter(|last| last.verb == "click") else { return false };
        click.verb = "download".into();
        if !name.contains(char::is_numeric) {
            click.fields.insert("name".into(), name.into());
        }
        true
    }

    /// The values that were typed into password fields.
    pub fn passwords(&self) -> impl Iterator<Item = &str> {
        self.gestures.iter().chain(&self.dropped).flat_map(passwords_of).map(|it| it.value)
    }

    pub fn written(&self) -> Written {
        let mut new_secrets: Vec<(String, String)> = Vec::new();
        for Password { label, value: password } in self.gestures.iter().chain(&self.dropped).flat_map(passwords_of) {
            let all = || self.known.iter().chain(&new_secrets);
            if all().all(|(_, value)| value != password) {
                let stem = name_for(label);
                let mut names = (1..).map(|number| match number {
                    1 => format!("{stem}{}", self.suffix),
                    _ => format!("{stem}_{number}{}", self.suffix),
                });
                let name = names.find(|name| all().all(|(taken, _)| taken != name)).expect("there are endless names");
                new_secrets.push((name, password.to_owned()));
            }
        }
        let naming = Naming::of(self.known.iter().chain(&new_secrets).collect());
        let steps: Vec<RecordedStep> = self.gestures.iter().map(|gesture| naming.step(gesture)).collect();
        let is_used = |reference: &str| steps.iter().any(|step| step.node.inline().contains(reference));
        new_secrets.retain(|(name, _)| is_used(&format!("${{secrets.{name}}}")));
        Written { steps, new_secrets }
    }
}

fn name_for(label: &str) -> String {
    let name = slug(label).replace('-', "_").to_uppercase();
    let is_words = !label.starts_with("css=");
    let is_fit = (1..=LONGEST_NAME).contains(&name.len()) && name.is_ascii() && is_words;
    if is_fit { name } else { "PASSWORD".into() }
}

impl<'a> Naming<'a> {
    fn of(mut secrets: Vec<&'a (String, String)>) -> Self {
        secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        let values = || secrets.iter().map(|(_, value)| value.as_str()).filter(|it| it.len() >= SHORTEST_RECOGNISED);
        let pattern = |value: &str| match (value.len(), regex::escape(value)) {
            (SHORTEST_DISTINCT.., escaped) => escaped,
            (_, escaped) => format!(r"\b{{start-half}}{escaped}\b{{end-half}}"),
        };
        let any = Some(values().map(pattern).collect::<Vec<_>>().join("|")).filter(|any| !any.is_empty());
        let redactor = Redactor::new(values().filter(|value| value.len() >= SHORTEST_DISTINCT));
        Self { any: any.and_then(|any| Regex::new(&any).ok()), secrets, redactor }
    }

    /// A text as a step has to write it. A secret that the page has spelled otherwise can only be masked.
    fn text(&self, text: &str) -> String {
        let plain = |part: &str| self.redactor.redact(part).replace("${", "$${");
        let (mut written, mut copied) = (String::new(), 0);
        for found in self.any.iter().flat_map(|any| any.find_iter(text)) {
            written.extend([plain(&text[copied..found.start()]), self.reference(found.as_str())]);
            copied = found.end();
        }
        written + &plain(&text[copied..])
    }

    fn reference(&self, secret: &str) -> String {
        let name = self.secrets.iter().find(|(_, value)| value == secret).map_or("", |(name, _)| name);
        format!("${{secrets.{name}}}")
    }

    /// A password in an address is one however short it is.
    fn address(&self, address: &str) -> String {
        let (mut written, mut copied) = (String::new(), 0);
        for Password { value, .. } in in_address(address) {
            let start = value.as_ptr().addr() - address.as_ptr().addr();
            written.extend([self.text(&address[copied..start]), self.reference(value)]);
            copied = start + value.len();
        }
        written + &self.text(&address[copied..])
    }

    fn node(&self, value: &Value) -> Node {
        match value {
            Value::Array(items) => Node::list(items.iter().map(|item| self.node(item))),
            other => Node::text(self.text(other.as_str().unwrap_or_default())),
        }
    }

    fn step(&self, gesture: &Gesture) -> RecordedStep {
        let Gesture { id, verb, way, fields, is_doubtful, .. } = gesture;
        let mut node = Node::empty_map();
        let target = match verb.as_str() {
            _ if way.label.is_empty() => Node::from_json(&true.into()),
            "dialog" => Node::text(&way.label),
            "open" | "expect_url" => Node::text(self.address(&way.label)),
            _ => Node::text(self.text(&way.label)),
        };
        node.set(verb, target);
        way.within.iter().for_each(|within| node.set("in", Node::text(self.text(within))));
        way.nth.iter().for_each(|nth| node.set("nth", Node::from_json(&nth.get().into())));
        fields.iter().for_each(|(key, value)| node.set(key, self.node(value)));
        if let Some(password) = passwords_of(gesture).first().filter(|_| fields.contains_key("value")) {
            node.set("value", Node::text(self.reference(password.value)));
        }
        let caveat = match () {
            () if *is_doubtful => Some("Another frame may have a match too."),
            () if way.nth.is_some() => Some("Only its position tells it from others."),
            () if way.label.starts_with("css=") => Some("It has no name that a person could see."),
            () => None,
        };
        RecordedStep { id: id.clone(), node, caveat }
    }
}
