//! The part of an answer that an `expect` key or a `remember` value names.

use std::sync::LazyLock;

use regex::Regex;
use serde_json_path::JsonPath;

use super::{Comparison, Node, Test};

#[derive(Debug, Clone)]
pub enum Subject {
    Status,
    Body,
    Header(String),
    Rows,
    Column(String),
    Path { path: JsonPath, written: String, may_match_several: bool },
}

/// A fault and its fix.
type Refusal = (String, String);

impl Subject {
    pub fn of_response(text: &str) -> Result<Self, Refusal> {
        match (text.trim(), text.trim().strip_prefix("headers.")) {
            ("status", _) => Ok(Self::Status),
            ("body", _) => Ok(Self::Body),
            (_, Some(name)) => Ok(Self::Header(name.to_lowercase())),
            (path, _) if path.starts_with('$') => Self::path(path),
            (other, _) => Err((
                format!("`{other}` is no part of an answer"),
                "write `status`, `body`, `headers.NAME` or a JSONPath such as `$.id`".into(),
            )),
        }
    }

    pub fn of_table(text: &str) -> Result<Self, Refusal> {
        match text.trim() {
            "rows" => Ok(Self::Rows),
            path if path.starts_with('$') => Self::path(path),
            column => Ok(Self::Column(column.to_owned())),
        }
    }

    fn path(text: &str) -> Result<Self, Refusal> {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"'(\\.|[^'\\])*'|"(\\.|[^"\\])*""#).expect("the pattern is valid"));
        let path = JsonPath::parse(text).map_err(|error| {
            let fix = "write it like `$.items[0].name`, or `$['odd-name']`";
            (format!("`{text}` is not a JSONPath: {}", error.message()), fix.to_owned())
        })?;
        let bare = if text.contains(['\'', '"']) { QUOTED.replace_all(text, "") } else { text.into() };
        let may_match_several = bare.contains(['*', '?', ':', ',']) || bare.contains("..");
        Ok(Self::Path { path, written: text.to_owned(), may_match_several })
    }

    /// As [`Comparison::fault`].
    pub fn fault(&self, expected: &Node, is_open: &dyn Fn(&str) -> bool) -> Option<Refusal> {
        let comparison = self.comparison(expected);
        let is_number = |text: &str| is_open(text) || text.trim().parse::<u64>().is_ok();
        let example = match (self, &comparison.0[..]) {
            (_, [(Test::Equals, operand)]) if operand.as_text().is_some_and(is_number) => None,
            (Self::Status, [(Test::Equals, _)]) => Some("a code such as 200, or 2xx"),
            (Self::Rows, [(Test::Equals, _)]) => Some("a number such as 1, or \">0\""),
            _ => None,
        };
        let never =
            example.map(|example| (format!("`{}` can never hold", expected.inline()), format!("write {example}")));
        comparison.fault(is_open).or(never)
    }

    /// A status may also be a class such as `2xx`, or a list of codes.
    pub fn comparison(&self, expected: &Node) -> Comparison {
        let class = expected.as_text().and_then(|text| text.strip_suffix("xx"));
        match (self, class) {
            (Self::Status, Some(class)) => Comparison(vec![
                (Test::AtLeast, Node::text(format!("{class}00"))),
                (Test::AtMost, Node::text(format!("{class}99"))),
            ]),
            (Self::Status, _) if expected.is_list() => Comparison(vec![(Test::OneOf, expected.clone())]),
            (Self::Status | Self::Rows, _) => Comparison::of_count(expected),
            _ => Comparison::of(expected),
        }
    }
}
