//! Answering a list's search, filters and order.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::table::{Table, by_urgency};
use super::{Entry, Index, Slot, text};
use crate::project::{ProjectPath, natural_cmp};

/// A case matches when it meets every part that is set.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Words that must all occur in the id or the title, in any letter case.
    pub text: String,
    /// Lets a word occur in the steps instead.
    pub in_steps: bool,
    /// This folder and all below it.
    pub folder: Option<ProjectPath>,
    pub portal: Option<String>,
    pub project: Option<String>,
    pub section: Option<String>,
    pub priority: Option<String>,
    pub kind: Option<String>,
    pub tag: Option<String>,
    pub only: Option<HashSet<ProjectPath>>,
    pub broken_only: bool,
    pub sort: Sort,
    pub descending: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    File,
    Id,
    Title,
    /// The most urgent first.
    Priority,
    /// The oldest first.
    Modified,
}

#[derive(Debug, Clone, Default)]
pub struct Page {
    /// All matches, not only those on this page.
    pub total: usize,
    pub entries: Vec<Arc<Entry>>,
}

/// The distinct values of each field, in order, with the number of cases that have them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facets {
    pub portals: Vec<(Arc<str>, usize)>,
    pub projects: Vec<(Arc<str>, usize)>,
    pub sections: Vec<(Arc<str>, usize)>,
    pub priorities: Vec<(Arc<str>, usize)>,
    pub kinds: Vec<(Arc<str>, usize)>,
    pub tags: Vec<(Arc<str>, usize)>,
    /// The number of cases with a problem.
    pub broken: usize,
}

impl Index {
    pub fn search(&self, query: &Query, offset: usize, limit: usize) -> Page {
        let words = text::words(&query.text);
        if !query.in_steps || words.is_empty() {
            return page(&self.table.read(), query, &words, offset, limit);
        }
        // Step text is read without the lock, so that saves go on meanwhile.
        let candidates = page(&self.table.read(), query, &[], 0, usize::MAX).entries;
        let matches: Vec<_> = (candidates.into_par_iter())
            .map_init(Vec::new, |buffer, entry| self.has_words(&entry, &words, buffer).then_some(entry))
            .flatten()
            .collect();
        Page { total: matches.len(), entries: matches.into_iter().skip(offset).take(limit).collect() }
    }

    /// The cases whose steps have all the words of one of the clues, whatever stands between their letters.
    pub fn with_steps_like(&self, clues: &[Vec<String>]) -> Vec<Arc<Entry>> {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let letters = |text: &[u8]| text.iter().copied().filter(is_letter).collect::<Vec<u8>>();
        let finder = |word: &String| Finder::new(&letters(text::folded(word).as_bytes())).into_owned();
        let clues: Vec<Vec<Finder>> = clues.iter().map(|words| words.iter().map(finder).collect()).collect();
        let is_like = |buffer: &mut Vec<u8>, entry: Arc<Entry>| {
            self.read_steps(&entry, buffer);
            buffer.retain(is_letter);
            clues.iter().any(|words| words.iter().all(|word| word.find(buffer).is_some())).then_some(entry)
        };
        self.search(&Query::default(), 0, usize::MAX)
            .entries
            .into_par_iter()
            .map_init(Vec::new, is_like)
            .flatten()
            .collect()
    }

    /// Every match, in the query's order.
    pub fn matching(&self, query: &Query) -> Vec<ProjectPath> {
        self.search(query, 0, usize::MAX).entries.iter().map(|entry| entry.path.clone()).collect()
    }

    pub fn facets(&self) -> Facets {
        let table = self.table.read();
        Facets {
            portals: table.portals.counts(natural_cmp),
            projects: table.projects.counts(natural_cmp),
            sections: table.sections.counts(natural_cmp),
            priorities: table.priorities.counts(by_urgency),
            kinds: table.kinds.counts(natural_cmp),
            tags: table.tags.counts(natural_cmp),
            broken: table.broken.0.len(),
        }
    }

    fn read_steps(&self, entry: &Entry, buffer: &mut Vec<u8>) {
        if let Err(error) = self.step_text.read(entry.step_text, buffer) {
            tracing::warn!(%error, path = %entry.path, "the index cannot read a case's step text");
            buffer.clear();
        }
    }

    fn has_words(&self, entry: &Entry, words: &[Finder], buffer: &mut Vec<u8>) -> bool {
        self.read_steps(entry, buffer);
        for name in [&entry.id, &entry.title] {
            buffer.extend(text::folded(name).bytes().chain([b'\n']));
        }
        words.iter().all(|word| word.find(buffer).is_some())
    }
}

fn page(table: &Table, query: &Query, words: &[Finder], offset: usize, limit: usize) -> Page {
    let tally = tally(table, query, words);
    let order = table.order(query.sort);
    let passing: Vec<Slot>;
    let matches = if tally.conditions == 0 {
        order
    } else {
        passing = order.iter().copied().filter(|slot| tally.met[*slot as usize] == tally.conditions).collect();
        &passing
    };
    let slot_at = |rank: usize| matches[if query.descending { matches.len() - 1 - rank } else { rank }];
    let ranks = offset..matches.len().min(offset.saturating_add(limit));
    Page { total: matches.len(), entries: ranks.map(|rank| table.at(slot_at(rank)).clone()).collect() }
}

/// How many of a query's conditions each slot meets.
struct Tally {
    met: Vec<u8>,
    conditions: u8,
}

impl Tally {
    fn require(&mut self, slots: impl IntoIterator<Item = Slot>) {
        self.conditions += 1;
        slots.into_iter().for_each(|slot| self.met[slot as usize] += 1);
    }
}

fn tally(table: &Table, query: &Query, words: &[Finder]) -> Tally {
    let mut tally = Tally { met: vec![0; table.slot_count()], conditions: 0 };
    let filters = [
        (&table.portals, &query.portal),
        (&table.projects, &query.project),
        (&table.sections, &query.section),
        (&table.priorities, &query.priority),
        (&table.kinds, &query.kind),
        (&table.tags, &query.tag),
    ];
    let lists = (filters.into_iter().filter_map(|(facet, value)| Some(facet.slots(value.as_ref()?))))
        .chain(query.folder.iter().map(|folder| table.cases_below(folder)))
        .chain(query.broken_only.then_some(table.broken.0.as_slice()));
    lists.for_each(|slots| tally.require(slots.iter().copied()));
    if let Some(only) = &query.only {
        tally.require(only.iter().filter_map(|path| table.slot_of(path)));
    }
    if let [first, others @ ..] = words {
        tally.conditions += 1;
        table.names.find(first, others, |slot| tally.met[slot as usize] += 1);
    }
    tally
}
