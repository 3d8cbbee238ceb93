//! JSONPath over a text. Parsed, JSON takes a hundred times its size, so only the part that the path needs is.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json_path::JsonPath;

use super::json::{self, Document};
use crate::case::Node;
use crate::formats::json::has_more_values;
use crate::patterns::pattern;

/// In what a path gives, and in a part that is searched as a whole.
const MOST_VALUES: usize = 2_000_000;

/// A segment that leads to one child.
static CHILD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:\.([^.\[*\s]+)|\['([^'\\]*)'\]|\["([^"\\]*)"\]|\[([0-9]+)\])"#));

/// All that the valid path `written` matches. The error says what was found instead.
pub fn find(text: &str, written: &str) -> Result<Vec<Node>, String> {
    let mut part = serde_json::from_str::<&RawValue>(text).map_err(not_json)?.get();
    let mut rest = &written[1..];
    // A filter may look back at the root.
    let stays_below = !rest.contains('$') || !rest.contains('?');
    while stays_below && let Some(segment) = CHILD.captures(rest) {
        let (whole, [name]) = segment.extract();
        let (is_index, mut child) = (segment.get(4).is_some(), None);
        let (index, mut at) = (name.parse::<u64>().ok().filter(|_| is_index), 0);
        each_child(part, |key, value| {
            if key.map_or(index == Some(at), |key| !is_index && key == name) {
                child = Some(value);
            }
            at += 1;
        })?;
        let Some(child) = child else { return Ok(Vec::new()) };
        (part, rest) = (child, &rest[whole.len()..]);
    }
    if rest.is_empty() {
        return Ok(vec![json::read(within_limit(part)?).map_err(not_json)?]);
    }
    let path = JsonPath::parse(&format!("${rest}")).map_err(|error| error.to_string())?;
    let (mut found, mut room) = (Vec::new(), MOST_VALUES);
    let mut search = |part: &str| -> Result<(), String> {
        for node in Document::parse(within_limit(part)?).map_err(not_json)?.find(&path) {
            room = room.checked_sub(values_in(node)).ok_or_else(too_many)?;
            found.push(node.clone());
        }
        Ok(())
    };
    // These judge each item of a list by itself. After a comma, a second selector could follow.
    let is_by_item =
        ["[*]", ".*"].iter().any(|it| rest.starts_with(it)) || rest.starts_with("[?") && !rest.contains(',');
    let mut searched = Ok(());
    if stays_below && is_by_item && part.starts_with('[') {
        each_child(part, |_, item| {
            if searched.is_ok() {
                searched = search(&format!("[{item}]"));
            }
        })?;
    } else {
        searched = search(part);
    }
    searched.map(|()| found)
}

fn within_limit(part: &str) -> Result<&str, String> {
    if has_more_values(part.as_bytes(), MOST_VALUES) { Err(too_many()) } else { Ok(part) }
}

fn values_in(node: &Node) -> usize {
    1 + node.items().iter().chain(node.entries().iter().map(|(_, node)| node)).map(values_in).sum::<usize>()
}

fn too_many() -> String {
    format!("more than {MOST_VALUES} values, which is too many to read; name a smaller part")
}

fn not_json(_: serde_json::Error) -> String {
    "an answer that is not JSON".to_owned()
}

/// Gives the text of each item of a list, or of each entry of an object with its key.
fn each_child<'a>(part: &'a str, visit: impl FnMut(Option<&str>, &'a str)) -> Result<(), String> {
    if !part.starts_with(['[', '{']) {
        return Ok(());
    }
    serde_json::Deserializer::from_str(part).deserialize_any(Children(visit)).map_err(not_json)
}

struct Children<F>(F);

impl<'a, F: FnMut(Option<&str>, &'a str)> Visitor<'a> for Children<F> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<&RawValue>()? {
            self.0(None, item.get());
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some((key, value)) = entries.next_entry::<String, &RawValue>()? {
            self.0(Some(&key), value.get());
        }
        Ok(())
    }
}
