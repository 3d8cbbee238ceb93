//! A case as JSON. As in a file, a number is the text that was sent: `1.10` stays `1.10`.

use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{DEEPEST, Lines, MOST_VALUES, too_many_values};
use crate::case::{Node, Problem, Value};

pub fn read(bytes: &[u8]) -> serde_json::Result<Node> {
    node(serde_json::from_slice(bytes)?, 0, &mut |_| 0)
}

/// As [`read`], with the line of each value.
pub(super) fn read_file(text: &str) -> Result<Node, Problem> {
    let (mut lines, mut reached) = (Lines::new(text, 1), 0);
    let fix = "repair it: JSON has no comments, no code fence and no comma after the last item";
    let fault = |error: serde_json::Error| {
        let message = error.to_string();
        format!("this is not valid JSON: {}", message.split(" at line ").next().unwrap_or_default())
    };
    let whole = serde_json::from_str(text).map_err(|error| Problem::new(error.line() as u32, fault(error), fix))?;
    // Each level reads all that is below it again, so a large file is measured first.
    if let Some(at) = first_too_deep(text) {
        return Err(Problem::new(
            lines.at(at),
            format!("lists and objects nest more than {DEEPEST} deep"),
            "flatten the data",
        ));
    }
    if has_more_values(text.as_bytes(), MOST_VALUES) {
        return Err(too_many_values("values", 0));
    }
    let read = node(whole, 0, &mut |value| {
        reached = lines.at(value.as_ptr().addr() - text.as_ptr().addr());
        reached
    });
    read.map_err(|error| Problem::new(reached, fault(error), "repair it here"))
}

/// Counts without reading them, so it takes no memory.
pub fn has_more_values(json: &[u8], most: usize) -> bool {
    json.len() > most && outside_texts(json).filter(|(_, byte)| matches!(byte, b',' | b'[' | b'{')).nth(most).is_some()
}

fn first_too_deep(json: &str) -> Option<usize> {
    let mut depth = 0;
    outside_texts(json.as_bytes()).find_map(|(at, byte)| {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        (depth > DEEPEST).then_some(at)
    })
}

fn outside_texts(json: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_in_text, mut is_escaped) = (false, false);
    json.iter().copied().enumerate().filter(move |(_, byte)| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_text = !is_in_text,
            _ => return !is_in_text,
        }
        false
    })
}

/// Gives the line on which a part of the text starts.
type LineOf<'a> = &'a mut dyn FnMut(&str) -> u32;

fn node(json: &RawValue, depth: usize, line_of: LineOf) -> serde_json::Result<Node> {
    if depth > DEEPEST {
        return Err(Error::custom(format!("it is nested more than {DEEPEST} deep")));
    }
    let text = json.get();
    let line = line_of(text);
    let value = match text.as_bytes()[0] {
        b'{' => Value::Map(serde_json::Deserializer::from_str(text).deserialize_map(Entries { depth, line_of })?),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Value::List(items.into_iter().map(|item| node(item, depth + 1, line_of)).collect::<Result<_, _>>()?)
        }
        b'"' => Value::Text(serde_json::from_str(text)?),
        b'n' => Value::Empty,
        _ => Value::unquoted(text),
    };
    Ok(Node { value, line })
}

struct Entries<'a> {
    depth: usize,
    line_of: LineOf<'a>,
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = Vec<(String, Node)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut seen) = (Vec::new(), std::collections::HashSet::new());
        while let Some((key, json)) = map.next_entry::<String, &RawValue>()? {
            if !seen.insert(key.clone()) {
                return Err(Error::custom(format!("the key `{key}` is there twice")));
            }
            entries.push((key, node(json, self.depth + 1, self.line_of).map_err(Error::custom)?));
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_text_and_no_key_hides_another() {
        let read = |text: &str| read(text.as_bytes());
        assert_eq!(
            read(r#" {"a": [1.10, 12345678901234567890123, 3, null, "\ud83d\ude00"]} "#).unwrap().inline(),
            "a: [1.10, 12345678901234567890123, 3, , 😀]"
        );
        assert!(read(r#"{"steps": [], "steps": []}"#).unwrap_err().to_string().contains("twice"));
        assert!(read(&format!("{}{}", "[".repeat(100), "]".repeat(100))).is_err());
    }
}
