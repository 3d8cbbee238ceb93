//! A case as JSON. As in a file, a number is the text that was sent: `1.10` stays `1.10`.

use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::case::{Node, Value};

const DEEPEST: usize = 64;

pub fn read(bytes: &[u8]) -> serde_json::Result<Node> {
    node(serde_json::from_slice(bytes)?, 0)
}

fn node(json: &RawValue, depth: usize) -> serde_json::Result<Node> {
    if depth > DEEPEST {
        return Err(Error::custom(format!("it is nested more than {DEEPEST} deep")));
    }
    let text = json.get();
    let value = match text.as_bytes()[0] {
        b'{' => Value::Map(serde_json::Deserializer::from_str(text).deserialize_map(Entries { depth })?),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Value::List(items.into_iter().map(|item| node(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        b'"' => Value::Text(serde_json::from_str(text)?),
        b'n' => Value::Empty,
        _ => Value::unquoted(text),
    };
    Ok(value.into())
}

struct Entries {
    depth: usize,
}

impl<'de> Visitor<'de> for Entries {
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
            entries.push((key, node(json, self.depth + 1).map_err(Error::custom)?));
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
