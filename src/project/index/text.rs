//! The text that a search looks in.

use memchr::memmem::Finder;

use super::Slot;
use crate::case::Node;
use crate::case::credentials::{self, masked};

/// Appends `text` without its letter case. Going through upper case makes `ß` match `SS`.
fn fold_into(folded: &mut String, text: &str) {
    if text.is_ascii() {
        let start = folded.len();
        folded.push_str(text);
        folded[start..].make_ascii_lowercase();
    } else {
        const DOT_ABOVE: char = '\u{307}';
        folded
            .extend(text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).filter(|c| *c != DOT_ABOVE));
    }
}

pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(&mut folded, text);
    folded
}

/// The distinct words of a query, longest first, because that one is likely to be the rarest.
pub fn words(query: &str) -> Vec<Finder<'static>> {
    let query = folded(query);
    let mut words: Vec<&str> = query.split_whitespace().collect();
    words.sort_unstable_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    words.dedup();
    words.into_iter().map(|word| Finder::new(word).into_owned()).collect()
}

/// The folded values of a case's steps and conditions, without anything that looks like a credential.
/// `labelled` are the passwords that the rest of its file gives away.
pub fn of_steps(document: &Node, labelled: &[String]) -> String {
    let (passwords, mut text) = (credentials::passwords(document), String::new());
    let mut add = |value: &str| {
        fold_into(&mut text, &masked(&masked(value, &passwords), labelled));
        text.push('\n');
    };
    for key in ["preconditions", "emulator_setup", "before", "steps", "postconditions", "after"] {
        document.get(key).into_iter().for_each(|node| collect(node, &mut add));
    }
    text
}

fn collect(node: &Node, add: &mut impl FnMut(&str)) {
    node.as_text().into_iter().for_each(&mut *add);
    node.items().iter().chain(node.entries().iter().map(|(_, node)| node)).for_each(|inner| collect(inner, add));
}

/// Every case's folded id and title in one buffer, which a search reads from end to end.
#[derive(Default)]
pub struct Names {
    text: Vec<u8>,
    /// Where each record ends, and whose it is, unless that case has changed or gone.
    records: Vec<(u32, Option<Slot>)>,
    record_of_slot: Vec<u32>,
    dead_records: usize,
}

impl Names {
    pub fn insert(&mut self, slot: Slot, id: &str, title: &str) {
        self.text.extend(folded(&format!("{id}\n{title}\n")).bytes());
        if self.record_of_slot.len() <= slot as usize {
            self.record_of_slot.resize(slot as usize + 1, 0);
        }
        self.record_of_slot[slot as usize] = self.records.len() as u32;
        self.records.push((self.text.len() as u32, Some(slot)));
    }

    pub fn remove(&mut self, slot: Slot) {
        self.records[self.record_of_slot[slot as usize] as usize].1 = None;
        self.dead_records += 1;
        if self.dead_records > self.records.len() / 8 {
            self.compact();
        }
    }

    /// Works in place, because a second buffer would be the index's peak.
    fn compact(&mut self) {
        let (mut start, mut length, mut count) = (0, 0, 0);
        self.records.retain_mut(|(end, slot)| {
            let record = std::mem::replace(&mut start, *end as usize)..*end as usize;
            let Some(slot) = slot else { return false };
            self.text.copy_within(record.clone(), length);
            length += record.len();
            (*end, self.record_of_slot[*slot as usize]) = (length as u32, count);
            count += 1;
            true
        });
        self.text.truncate(length);
        self.dead_records = 0;
    }

    fn record(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |previous| self.records[previous].0);
        &self.text[start as usize..self.records[at].0 as usize]
    }

    /// The cases that have `first` and each of `others`.
    pub fn find(&self, first: &Finder, others: &[Finder], mut found: impl FnMut(Slot)) {
        let (mut at, mut from) = (0, 0);
        while let Some(offset) = first.find(&self.text[from..]) {
            while self.records[at].0 as usize <= from + offset {
                at += 1;
            }
            let (end, slot) = self.records[at];
            let has_others = others.iter().all(|word| word.find(self.record(at)).is_some());
            slot.filter(|_| has_others).into_iter().for_each(&mut found);
            from = end as usize;
        }
    }
}
