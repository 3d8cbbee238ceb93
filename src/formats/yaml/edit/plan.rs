//! What becomes of each member of a list or a map, in the order of the new text.

use std::collections::HashMap;

use super::layout::{Member, Part, Shape};
use crate::case::catalogue::short_verb;
use crate::case::{Node, matching};

/// The value that each anchor has in the text written so far.
pub type Anchors<'a> = HashMap<&'a str, &'a Node>;

pub enum Fate<'a> {
    Kept {
        at: usize,
        old: &'a Node,
        new: &'a Node,
        has_moved: bool,
        renamed: Option<&'a str>,
    },
    /// A `<<` that still gives the right keys.
    Merge {
        at: usize,
    },
    Added {
        key: Option<&'a str>,
        new: &'a Node,
    },
    Removed {
        at: usize,
    },
    /// The place that a moved item has left.
    Vacated {
        at: usize,
    },
}

pub fn list<'a>(old: &'a [Node], new: &'a [Node]) -> Vec<Fate<'a>> {
    let origins = matching::origins(old, new);
    let unmoved = matching::unmoved(&origins);
    let mut new_place = vec![None; old.len()];
    for (place, origin) in origins.iter().enumerate() {
        origin.iter().for_each(|at| new_place[*at] = Some(place));
    }
    // What has left comes before what takes its place, so that a replacement stands below the old comments.
    let gone_from = |start: usize| {
        (start..old.len()).map_while(|at| match new_place[at] {
            Some(place) if unmoved[place] => None,
            Some(_) => Some(Fate::Vacated { at }),
            None => Some(Fate::Removed { at }),
        })
    };
    let mut fates: Vec<Fate> = gone_from(0).collect();
    for (place, new) in new.iter().enumerate() {
        let Some(at) = origins[place] else {
            fates.push(Fate::Added { key: None, new });
            continue;
        };
        fates.push(Fate::Kept { at, old: &old[at], new, has_moved: !unmoved[place], renamed: None });
        if unmoved[place] {
            fates.extend(gone_from(at + 1));
        }
    }
    fates
}

/// Keys stay in the file's order, and a new one follows the key that it follows in `new`.
pub fn map<'a>(members: &[Member], old: &'a Node, new: &'a Node, anchors: &Anchors<'a>) -> Vec<Fate<'a>> {
    let (before, after) = (by_key(old), by_key(new));
    let own: HashMap<&str, usize> = (members.iter().enumerate().filter(|(_, member)| !member.is_merge))
        .filter_map(|(at, member)| Some((member.key.as_deref()?, at)))
        .collect();
    let last_merge = members.iter().rposition(|member| member.is_merge);
    // A merged key cannot be taken away, so then the merge is written out.
    let inherited = inherited(members, anchors).filter(|keys| keys.keys().all(|key| after.contains_key(key)));

    let mut added: Vec<Vec<(&str, &Node)>> = vec![Vec::new(); members.len() + 1];
    let mut slot = 0;
    for (key, node) in new.entries() {
        let merged = inherited.as_ref().and_then(|keys| keys.get(key.as_str()));
        if let Some(at) = own.get(key.as_str()) {
            slot = at + 1;
            continue;
        }
        if merged.is_some() || before.contains_key(key.as_str()) {
            slot = slot.max(last_merge.map_or(0, |at| at + 1));
        }
        if !merged.is_some_and(|merged| still_gives(merged, before.get(key.as_str()).copied(), node)) {
            added[slot].push((key, node));
        }
    }

    let mut fates = Vec::new();
    let mut pending = std::mem::take(&mut added[0]);
    let add = |(key, new): (&'a str, &'a Node)| Fate::Added { key: Some(key), new };
    for (at, member) in members.iter().enumerate() {
        let key = member.key.as_deref().unwrap_or_default();
        match (before.get(key).copied(), after.get(key).copied()) {
            _ if member.is_merge && inherited.is_some() => {
                fates.extend(pending.drain(..).map(add).chain([Fate::Merge { at }]));
            }
            (Some(old), Some(new)) if !member.is_merge => {
                let kept = Fate::Kept { at, old, new, has_moved: false, renamed: None };
                fates.extend(pending.drain(..).map(add).chain([kept]));
            }
            // The same value under another key keeps its line, as does a step whose verb is changed.
            (Some(old), None)
                if pending
                    .first()
                    .is_some_and(|(to, new)| *new == old || short_verb(key).and(short_verb(to)).is_some()) =>
            {
                let (key, new) = pending.remove(0);
                fates.push(Fate::Kept { at, old, new, has_moved: false, renamed: Some(key) });
            }
            _ => fates.push(Fate::Removed { at }),
        }
        pending.append(&mut added[at + 1]);
    }
    fates.extend(pending.into_iter().map(add));
    fates
}

/// True when an alias of `anchored`, which used to give `old`, gives `new`.
/// The same `5` is text in one place and a number in another, so an unedited use is compared by spelling.
pub fn still_gives(anchored: &Node, old: Option<&Node>, new: &Node) -> bool {
    anchored == new || old == Some(new) && is_spelled_alike(anchored, new)
}

fn is_spelled_alike(a: &Node, b: &Node) -> bool {
    let entry_is_in_b = |(key, a): &(String, Node)| b.get(key).is_some_and(|b| is_spelled_alike(a, b));
    (a.as_text(), a.is_map(), a.items().len(), a.entries().len())
        == (b.as_text(), b.is_map(), b.items().len(), b.entries().len())
        && a.items().iter().zip(b.items()).all(|(a, b)| is_spelled_alike(a, b))
        && a.entries().iter().all(entry_is_in_b)
}

fn by_key(map: &Node) -> HashMap<&str, &Node> {
    map.entries().iter().map(|(key, node)| (key.as_str(), node)).collect()
}

/// The keys that a map's `<<` would give now; `None` if one of its anchors has gone.
fn inherited<'a>(members: &[Member], anchors: &Anchors<'a>) -> Option<HashMap<&'a str, &'a Node>> {
    let mut keys = HashMap::new();
    for merge in members.iter().filter(|member| member.is_merge) {
        let sources: Vec<&Part> = match merge.value.members() {
            [first, ..] if first.key.is_none() => merge.value.members().iter().map(|item| &item.value).collect(),
            _ => vec![&merge.value],
        };
        for source in sources {
            let Shape::Alias(name) = source.shape else { return None };
            for (key, node) in anchors.get(name).filter(|source| source.is_map())?.entries() {
                keys.entry(key.as_str()).or_insert(node);
            }
        }
    }
    Some(keys)
}
