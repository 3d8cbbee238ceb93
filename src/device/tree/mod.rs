//! A device's data model. A path that ends with a dot is an object's, and one that ends with a number and a dot a row's.

mod kind;
mod kpi;
mod nested;
mod read;
mod rows;
mod templates;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

pub use kind::{Kind, UNKNOWN_TIME};

use super::Fault;

/// Stands for any row's number.
const ANY_ROW: &str = "{i}";
const ROOTS: [&str; 2] = ["Device.", "InternetGatewayDevice."];
const MOST_ENTRIES: usize = 200_000;

type Entries = BTreeMap<Arc<str>, Entry>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tree {
    entries: Entries,
    /// Each path that the tree has ever had, with `{i}` for its numbers. New rows are made from these.
    shapes: Arc<Entries>,
    /// The highest number that a table has given out, since none is used twice.
    numbered: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    kind: Kind,
    value: Arc<str>,
    writable: bool,
}

/// An object has the type `string` and no value. It is writable if rows can be added to it, or it can be deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Parameter<'a> {
    pub path: &'a str,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub value: &'a str,
    pub writable: bool,
}

impl Parameter<'_> {
    pub fn is_object(&self) -> bool {
        self.path.ends_with('.')
    }

    pub fn is_secret(&self) -> bool {
        is_secret(self.path)
    }
}

impl Entry {
    fn at<'a>(&'a self, path: &'a str) -> Parameter<'a> {
        Parameter { path, kind: self.kind, value: &self.value, writable: self.writable }
    }
}

impl Tree {
    /// `Device.` or `InternetGatewayDevice.`
    pub fn root(&self) -> &str {
        self.entries.keys().next().map_or(ROOTS[0], |root| root)
    }

    /// True for a path that starts at one of the two roots.
    pub fn is_rooted(path: &str) -> bool {
        ROOTS.iter().any(|root| path.starts_with(root))
    }

    /// Without the objects. Row 2 comes before row 10.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let mut all: Vec<_> = self.under("").filter(|it| !it.is_object()).collect();
        all.sort_by(|a, b| in_order(a.path).cmp(in_order(b.path)));
        all.into_iter()
    }

    /// An object and all below it, or one parameter. The empty path is the whole tree.
    pub fn under<'a>(&'a self, path: &str) -> impl Iterator<Item = Parameter<'a>> {
        under(&self.entries, path).map(|(path, entry)| entry.at(path))
    }

    pub fn get(&self, path: &str) -> Option<Parameter<'_>> {
        self.entries.get_key_value(path).map(|(path, entry)| entry.at(path))
    }

    /// An object's dot may be left out, and `{i}` or `*` stands for any row that there is.
    pub fn contains(&self, path: &str) -> bool {
        let path = path.replace('*', ANY_ROW);
        match path.split_once(ANY_ROW) {
            Some((table, rest)) => self.rows(table).iter().any(|row| self.contains(&format!("{table}{row}{rest}"))),
            None => self.entries.contains_key(path.as_str()) || self.entries.contains_key(object(&path).as_str()),
        }
    }

    /// As [`Self::contains`], but also true for what a row would have if it were added.
    pub fn could_contain(&self, path: &str) -> bool {
        let shape = shape_of(&path.replace('*', ANY_ROW));
        self.shapes.contains_key(shape.as_str()) || self.shapes.contains_key(object(&shape).as_str())
    }

    /// Sets a parameter as the device itself would, so also a read-only one. A path into a table's next row adds it.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Fault> {
        let known = self.entries.get(path).or_else(|| self.shapes.get(shape_of(path).as_str()));
        let known = known.filter(|_| !path.ends_with('.') && !path.contains(ANY_ROW));
        let Entry { kind, writable, .. } = *known.ok_or_else(|| Fault::lacking(path))?;
        let value = spelled(path, kind, value)?;
        if !self.entries.contains_key(path) {
            self.add_rows_to(path)?;
        }
        self.put(path, Entry { kind, value: value.into(), writable });
        Ok(())
    }

    /// Adds or replaces a parameter or an object, with the objects above it.
    pub fn insert(&mut self, Parameter { path, kind, value, writable }: Parameter) -> Result<(), Fault> {
        let is_name = |name: &str| {
            let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
            name == ANY_ROW || is_number(name) || is_word && name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        };
        let names: Vec<&str> = path.strip_suffix('.').unwrap_or(path).split('.').collect();
        let is_row = |name: &str| name == ANY_ROW || is_number(name);
        let is_misplaced = names.windows(2).any(|pair| is_row(pair[0]) && is_row(pair[1]))
            || names.get(1).is_some_and(|first| is_row(first))
            || !path.ends_with('.') && names.last().is_some_and(|last| is_row(last));
        let refusal = match () {
            () if !names.iter().all(|name| is_name(name)) || is_misplaced || path.len() > 256 => "is not a path",
            () if !Self::is_rooted(path) => "starts with neither `Device.` nor `InternetGatewayDevice.`",
            () if !self.entries.is_empty() && !path.starts_with(self.root()) => "has another root than the rest",
            () if !value.chars().all(super::xml::can_hold) => "has a control character in its value",
            () if self.entries.len().max(self.shapes.len()) >= MOST_ENTRIES => "is more than the 200,000 of a tree",
            () => {
                self.put(path, Entry { kind, value: value.into(), writable });
                return Ok(());
            }
        };
        Err(Fault::new(Fault::INVALID_NAME, format!("`{}` {refusal}", path.chars().take(256).collect::<String>())))
    }

    fn put(&mut self, path: &str, entry: Entry) {
        if let Some(known) = self.entries.get_mut(path) {
            *known = entry;
            return;
        }
        let shape = shape_of(path);
        if let Some(parent) = parent(path) {
            let known = if parent.contains(ANY_ROW) { &*self.shapes } else { &self.entries };
            if !known.contains_key(parent) {
                let writable = self.shapes.get(shape_of(parent).as_str()).map_or(is_row(parent), |it| it.writable);
                self.put(parent, Entry { kind: Kind::String, value: "".into(), writable });
            }
            if is_row(path) && !self.shapes.contains_key(shape.as_str()) {
                // A table takes new rows if its rows can be deleted.
                let shapes = Arc::make_mut(&mut self.shapes).get_mut(shape_of(parent).as_str());
                shapes.into_iter().chain(self.entries.get_mut(parent)).for_each(|it| it.writable = entry.writable);
            }
        }
        if !self.shapes.contains_key(shape.as_str()) {
            Arc::make_mut(&mut self.shapes).insert(shape.into(), entry.clone());
        }
        if !path.contains(ANY_ROW) {
            self.entries.insert(path.into(), entry);
        }
    }
}

pub(super) fn spelled(path: &str, kind: Kind, value: &str) -> Result<String, Fault> {
    let invalid = || Fault::new(Fault::INVALID_VALUE, format!("the value for `{path}` is not of its type, {kind}"));
    kind.spell(value).ok_or_else(invalid)
}

fn under<'a>(entries: &'a Entries, path: &str) -> impl Iterator<Item = (&'a Arc<str>, &'a Entry)> {
    let is_object = path.is_empty() || path.ends_with('.');
    let from = entries.range::<str, _>((Bound::Included(path), Bound::Unbounded));
    from.take_while(move |(key, _)| if is_object { key.starts_with(path) } else { ***key == *path })
}

/// A device answers with an empty text for these.
pub fn is_secret(path: &str) -> bool {
    // Vendors number their keys, and spell these words their own ways.
    let name = path.trim_end_matches(|c: char| c.is_ascii_digit()).as_bytes();
    let ends_with = |word: &&str| name[name.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
    ["Password", "Passwd", "Passphrase", "PreSharedKey", "WEPKey", "PrivateKey", "Secret", ".PIN"].iter().any(ends_with)
}

/// With its closing dot.
pub fn object(path: &str) -> String {
    format!("{}.", path.trim_end_matches('.'))
}

/// The object that holds a parameter or an object.
pub fn parent(path: &str) -> Option<&str> {
    path.strip_suffix('.').unwrap_or(path).rfind('.').map(|at| &path[..=at])
}

fn last_name(path: &str) -> &str {
    path.trim_end_matches('.').rsplit('.').next().unwrap_or_default()
}

fn is_number(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit()) && name.parse::<u32>().is_ok_and(|it| it.to_string() == name)
}

pub(super) fn is_row(path: &str) -> bool {
    path.ends_with('.') && (is_number(last_name(path)) || last_name(path) == ANY_ROW)
}

fn shape_of(path: &str) -> String {
    path.split('.').map(|name| if is_number(name) { ANY_ROW } else { name }).collect::<Vec<_>>().join(".")
}

fn in_order(path: &str) -> impl Iterator<Item = (Option<u32>, &str)> {
    path.split('.').map(|name| (name.parse().ok(), name))
}
