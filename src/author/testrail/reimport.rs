//! Joins what TestRail has changed with what people have changed here.

use serde::{Deserialize, Serialize};

use super::Prefer;
use super::marks::{set_tag, tags};
use crate::case::matching::origins;
use crate::case::{Node, Side, merge};

/// A place that both have changed, differently. `None` is a removal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = TestRailConflict)]
pub struct Disagreement {
    pub field: String,
    pub casebook: Option<String>,
    pub testrail: Option<String>,
}

/// `base` and `new` are conversions, and `local` was read from the file.
pub fn join(base: &Node, new: &Node, local: &Node, prefer: Prefer) -> (Node, Vec<Disagreement>) {
    let (mut base, mut new) = (base.clone(), new.clone());
    // Tags are a set, so two that were added side by side do not conflict.
    let (old_tags, new_tags) = (tags(&base), tags(&new));
    let _ = (base.remove("tags"), new.remove("tags"));
    trace_items(&mut base, &mut new);
    let (mut joined, conflicts) =
        merge(&base, &new, local, if prefer == Prefer::TestRail { Side::Mine } else { Side::Theirs });
    old_tags.iter().filter(|tag| !new_tags.contains(tag)).for_each(|tag| set_tag(&mut joined, tag, false));
    new_tags.iter().filter(|tag| !old_tags.contains(tag)).for_each(|tag| set_tag(&mut joined, tag, true));
    let told = conflicts.into_iter().map(|it| Disagreement { field: it.field, casebook: it.theirs, testrail: it.mine });
    (joined, told.collect())
}

/// The merge knows an edited step by its line, and TestRail's steps have neither lines nor ids.
fn trace_items(base: &mut Node, new: &mut Node) {
    for key in ["preconditions", "steps", "postconditions"] {
        let (Some(old), Some(new)) = (base.get_mut(key), new.get_mut(key)) else { continue };
        old.children_mut().zip(1..).for_each(|(item, line)| item.line = line);
        for (origin, item) in origins(old.items(), new.items()).into_iter().zip(new.children_mut()) {
            item.line = origin.map_or(0, |at| at as u32 + 1);
        }
    }
}
