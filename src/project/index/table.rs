//! The entries, and the lists of slots that answer a query without visiting them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::text::Names;
use super::{Entry, Slot, Sort};
use crate::project::path::cmp_paths;
use crate::project::{ProjectPath, Revision, natural_cmp};

#[derive(Default)]
pub struct Table {
    /// Cases only.
    slots: Vec<Option<Arc<Entry>>>,
    free_slots: Vec<Slot>,
    slot_of: HashMap<ProjectPath, Slot>,
    /// The slots of each file that holds several cases, in its order.
    members: HashMap<ProjectPath, Vec<Slot>>,
    pub conventions: BTreeMap<ProjectPath, Arc<Entry>>,
    /// Files that hold no cases, which are known only so as not to be read again.
    pub strays: BTreeMap<ProjectPath, Arc<Entry>>,
    /// The slots in each [`Sort`] order. Absent while the table is first filled, when sorting once is cheaper.
    orders: Option<[Vec<Slot>; SORTS.len()]>,
    pub names: Names,
    pub portals: Facet,
    pub projects: Facet,
    pub sections: Facet,
    pub priorities: Facet,
    pub kinds: Facet,
    pub tags: Facet,
    pub broken: Slots,
}

/// With more changes than this, sorting again is cheaper than finding each one's place.
const MOST_PLACED: usize = 500;
const SORTS: [Sort; 5] = [Sort::File, Sort::Id, Sort::Title, Sort::Priority, Sort::Modified];

impl Table {
    /// For a file of several cases, the first.
    pub fn get(&self, path: &ProjectPath) -> Option<&Arc<Entry>> {
        let slot = self.slot_of(path).or_else(|| self.members.get(path)?.first().copied());
        slot.map(|slot| self.at(slot)).or_else(|| self.conventions.get(path))
    }

    /// As [`Self::get`], also for a file that holds no cases.
    pub fn known(&self, path: &ProjectPath) -> Option<&Arc<Entry>> {
        self.get(path).or_else(|| self.strays.get(path))
    }

    /// Every file that is known at or below `path`, or everywhere, each once.
    pub fn files(&self, path: Option<&ProjectPath>) -> Vec<ProjectPath> {
        let entries: Box<dyn Iterator<Item = _>> =
            path.map_or_else(|| Box::new(self.entries()) as _, |path| Box::new(self.entries_below(path)) as _);
        let strays = self.strays.values().filter(|stray| path.is_none_or(|path| stray.path.starts_with(path)));
        entries.chain(strays).filter(|entry| entry.position <= 1).map(|entry| entry.path.file()).collect()
    }

    pub fn slot_of(&self, path: &ProjectPath) -> Option<Slot> {
        self.slot_of.get(path).copied()
    }

    pub fn at(&self, slot: Slot) -> &Arc<Entry> {
        self.slots[slot as usize].as_ref().expect("a slot leaves every list when it is emptied")
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Cases and convention files, in no order.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.slots.iter().flatten().chain(self.conventions.values())
    }

    pub fn order(&self, sort: Sort) -> &[Slot] {
        self.orders.as_ref().map_or(&[], |orders| &orders[sort as usize])
    }

    /// Where the cases at or below `path` are in the [`Sort::File`] order.
    pub fn range(&self, path: &ProjectPath) -> Range<usize> {
        let order = self.order(Sort::File);
        let start = order.partition_point(|slot| cmp_paths(self.at(*slot).file(), path.as_str()).is_lt());
        let is_within = |entry: &Entry| entry.path.starts_with(path) || entry.file() == path.as_str();
        start..start + order[start..].partition_point(|slot| is_within(self.at(*slot)))
    }

    pub fn cases_below(&self, path: &ProjectPath) -> &[Slot] {
        &self.order(Sort::File)[self.range(path)]
    }

    /// Cases, then convention files.
    pub fn entries_below<'a>(&'a self, path: &'a ProjectPath) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.cases_below(path).iter().map(|slot| self.at(*slot)).chain(self.conventions_below(path))
    }

    pub fn conventions_below<'a>(&'a self, path: &'a ProjectPath) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.conventions.range(path..).map(|(_, entry)| entry).take_while(|entry| entry.path.starts_with(path))
    }

    /// The cases whose id is `id`.
    pub fn with_id<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Arc<Entry>> {
        let order = self.order(Sort::Id);
        let start = order.partition_point(|slot| natural_cmp(&self.at(*slot).id, id).is_lt());
        order[start..].iter().map(|slot| self.at(*slot)).take_while(move |entry| &*entry.id == id)
    }

    /// Gives a file new entries, or none, and tells the revision that it had if it held cases or was a convention file.
    pub fn replace(&mut self, file: &ProjectPath, entries: Vec<Entry>) -> Option<Revision> {
        let (before, members) =
            (self.get(file).map(|entry| entry.revision), self.members.remove(file).unwrap_or_default());
        let must_sort = members.len() + entries.len() > MOST_PLACED && self.orders.take().is_some();
        // From the last, so that the sorted sets lose their ends and the new entries get the same slots.
        for slot in members.into_iter().rev() {
            self.take(&self.at(slot).path.clone());
        }
        self.take(file);
        entries.into_iter().for_each(|entry| self.put(entry));
        if must_sort {
            self.sort();
        }
        before
    }

    /// Adds an entry whose path has none.
    pub fn put(&mut self, mut entry: Entry) {
        if !entry.is_case {
            let others = if entry.is_stray() { &mut self.strays } else { &mut self.conventions };
            return drop(others.insert(entry.path.clone(), Arc::new(entry)));
        }
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as Slot - 1
        });
        self.portals.insert(slot, &mut entry.portal);
        self.projects.insert(slot, &mut entry.project);
        self.sections.insert(slot, &mut entry.section);
        self.priorities.insert(slot, &mut entry.priority);
        self.kinds.insert(slot, &mut entry.kind);
        self.tags.insert(slot, &mut entry.tags);
        if entry.problem.is_some() {
            self.broken.insert(slot);
        }
        self.names.insert(slot, &entry.id, &entry.title);
        let places = self.places(&entry);
        self.orders.iter_mut().flatten().zip(places).for_each(|(order, place)| order.insert(place, slot));
        self.slot_of.insert(entry.path.clone(), slot);
        if entry.position > 0 {
            self.members.entry(entry.path.file()).or_default().push(slot);
        }
        self.slots[slot as usize] = Some(Arc::new(entry));
    }

    fn take(&mut self, path: &ProjectPath) -> Option<Arc<Entry>> {
        let Some(slot) = self.slot_of.remove(path) else {
            return self.conventions.remove(path).or_else(|| self.strays.remove(path));
        };
        let places = self.places(self.at(slot));
        for (order, place) in self.orders.iter_mut().flatten().zip(places) {
            order.remove(place);
        }
        let entry = self.slots[slot as usize].take()?;
        self.portals.remove(slot, &entry.portal);
        self.projects.remove(slot, &entry.project);
        self.sections.remove(slot, &entry.section);
        self.priorities.remove(slot, &entry.priority);
        self.kinds.remove(slot, &entry.kind);
        self.tags.remove(slot, &entry.tags);
        self.broken.remove(slot);
        self.names.remove(slot);
        self.free_slots.push(slot);
        Some(entry)
    }

    /// Where an entry is, or belongs, in each order.
    fn places(&self, entry: &Entry) -> [usize; SORTS.len()] {
        SORTS.map(|sort| {
            self.order(sort).partition_point(|slot| {
                let other = self.at(*slot);
                compare(sort, other, entry).then_with(|| by_place(other, entry)).is_lt()
            })
        })
    }

    /// Ends the first filling. The sorts are stable, so the path breaks ties without being compared again.
    pub fn sort(&mut self) {
        let mut by_path: Vec<Slot> =
            (0..self.slots.len() as Slot).filter(|at| self.slots[*at as usize].is_some()).collect();
        by_path.par_sort_by(|a, b| by_place(self.at(*a), self.at(*b)));
        self.orders = Some(SORTS.map(|sort| {
            let mut order = by_path.clone();
            order.par_sort_by(|a, b| compare(sort, self.at(*a), self.at(*b)));
            order
        }));
    }
}

fn by_place(a: &Entry, b: &Entry) -> Ordering {
    cmp_paths(a.file(), b.file()).then(a.position.cmp(&b.position))
}

fn compare(sort: Sort, a: &Entry, b: &Entry) -> Ordering {
    match sort {
        Sort::File => Ordering::Equal,
        Sort::Id => natural_cmp(&a.id, &b.id),
        Sort::Title => natural_cmp(&a.title, &b.title),
        Sort::Priority if a.priority == b.priority => Ordering::Equal,
        Sort::Priority => match (&a.priority, &b.priority) {
            (Some(a), Some(b)) => by_urgency(a, b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        },
        Sort::Modified => a.modified.cmp(&b.modified),
    }
}

/// The usual names from most to least urgent, then any others, such as `P1` and `P2`.
pub fn by_urgency(a: &str, b: &str) -> Ordering {
    const NAMES: [&str; 12] = [
        "blocker", "critical", "urgent", "highest", "high", "major", "medium", "normal", "minor", "low", "lowest",
        "trivial",
    ];
    let rank =
        |priority: &str| NAMES.iter().position(|name| name.eq_ignore_ascii_case(priority)).unwrap_or(NAMES.len());
    rank(a).cmp(&rank(b)).then_with(|| natural_cmp(a, b))
}

/// A sorted set.
#[derive(Default)]
pub struct Slots(pub Vec<Slot>);

impl Slots {
    fn insert(&mut self, slot: Slot) {
        if let Err(place) = self.0.binary_search(&slot) {
            self.0.insert(place, slot);
        }
    }

    fn remove(&mut self, slot: Slot) {
        if let Ok(place) = self.0.binary_search(&slot) {
            self.0.remove(place);
        }
    }
}

/// The cases that have each value of one field.
#[derive(Default)]
pub struct Facet(HashMap<Arc<str>, Slots>);

impl Facet {
    pub fn slots(&self, value: &str) -> &[Slot] {
        self.0.get(value).map_or(&[], |slots| &slots.0)
    }

    pub fn counts(&self, order: fn(&str, &str) -> Ordering) -> Vec<(Arc<str>, usize)> {
        let mut counts: Vec<_> = self.0.iter().map(|(value, slots)| (value.clone(), slots.0.len())).collect();
        counts.sort_unstable_by(|a, b| order(&a.0, &b.0));
        counts
    }

    /// Also makes each value share the one copy of its text.
    fn insert<'a>(&mut self, slot: Slot, values: impl IntoIterator<Item = &'a mut Arc<str>>) {
        for value in values {
            let shared = self.0.entry(value.clone());
            *value = shared.key().clone();
            shared.or_default().insert(slot);
        }
    }

    fn remove<'a>(&mut self, slot: Slot, values: impl IntoIterator<Item = &'a Arc<str>>) {
        for value in values {
            self.0.get_mut(value).into_iter().for_each(|slots| slots.remove(slot));
            if self.slots(value).is_empty() {
                self.0.remove(value);
            }
        }
    }
}
