//! What differs between two states of a case, field by field.

use serde::Serialize;

use super::Node;
use super::align::{hunks, place_of_item, place_of_key, same_kind};
use super::matching::fingerprint;

/// `field: before → after`. `None` is a field that is not there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Change {
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

pub fn changes(before: &Node, after: &Node) -> Vec<Change> {
    let mut found = Vec::new();
    compare("", Some(before), Some(after), &mut found);
    found
}

fn compare(place: &str, before: Option<&Node>, after: Option<&Node>, found: &mut Vec<Change>) {
    let holds_maps = |list: &Node| list.items().iter().any(Node::is_map);
    match (before, after) {
        _ if before == after => {}
        (Some(before), Some(after)) if before.is_map() && after.is_map() => {
            let added = after.entries().iter().filter(|(key, _)| before.get(key).is_none());
            for (key, _) in before.entries().iter().chain(added) {
                compare(&place_of_key(place, key), before.get(key), after.get(key), found);
            }
        }
        (Some(before), Some(after))
            if before.is_list() && after.is_list() && (holds_maps(before) || holds_maps(after)) =>
        {
            compare_items(place, before.items(), after.items(), found);
        }
        _ => found.push(change(place.to_owned(), before, after)),
    }
}

fn compare_items(place: &str, before: &[Node], after: &[Node], found: &mut Vec<Change>) {
    let prints = |items: &[Node]| items.iter().map(fingerprint).collect::<Vec<_>>();
    for hunk in hunks(&prints(before), &prints(after)) {
        match (&before[hunk.old.clone()], &after[hunk.new.clone()]) {
            ([old], [new]) if same_kind(old, new) => {
                compare(&place_of_item(place, hunk.new.start), Some(old), Some(new), found)
            }
            ([old], [new]) => found.push(change(place_of_item(place, hunk.new.start), Some(old), Some(new))),
            _ => {
                found.extend(hunk.old.map(|at| change(place_of_item(place, at), Some(&before[at]), None)));
                found.extend(hunk.new.map(|at| change(place_of_item(place, at), None, Some(&after[at]))));
            }
        }
    }
}

fn change(field: String, before: Option<&Node>, after: Option<&Node>) -> Change {
    Change { field, before: before.map(Node::inline), after: after.map(Node::inline) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn changes_name_the_field_and_the_step() {
        let before = json!({"title": "A", "tags": ["x"], "steps": [{"open": "/"}, {"fill": "Name", "value": "1"}]});
        let after = json!({"title": "B", "tags": ["x", "y"], "priority": "High",
            "steps": [{"hover": "Menu"}, {"open": "/"}, {"fill": "Name", "value": "2"}]});
        let told: Vec<String> = changes(&Node::from_json(&before), &Node::from_json(&after))
            .into_iter()
            .map(|c| format!("{}: {} → {}", c.field, c.before.unwrap_or_default(), c.after.unwrap_or_default()))
            .collect();
        assert_eq!(
            told,
            ["title: A → B", "tags: x → x, y", "step 1:  → hover: Menu", "step 3 value: 1 → 2", "priority:  → High"]
        );
    }
}
