//! What a server-side step expects of a value.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;

use super::{Node, Value, nearest, scalars};
use crate::words::words;

words! {
    Test {
        Equals = "equals",
        NotEquals = "not_equals",
        Contains = "contains",
        NotContains = "not_contains",
        Matches = "matches",
        OneOf = "one_of",
        GreaterThan = "greater_than",
        AtLeast = "at_least",
        LessThan = "less_than",
        AtMost = "at_most",
        Length = "length",
        Exists = "exists",
    }
}

/// Tests that must all hold, each with what it compares to.
#[derive(Debug, Clone)]
pub struct Comparison(pub Vec<(Test, Node)>);

#[derive(Debug, Clone, PartialEq)]
pub enum Found {
    Nothing,
    One(Node),
    /// A list of all that a path with a wildcard or a filter has matched.
    Matches(Node),
}

impl Comparison {
    /// A map of tests is those tests. Anything else is the value itself.
    pub fn of(expected: &Node) -> Self {
        let tests = expected.entries().iter().map(|(key, operand)| Some((key.parse().ok()?, operand.clone())));
        let tests = tests.collect::<Option<Vec<_>>>().filter(|tests| !tests.is_empty());
        Self(tests.unwrap_or_else(|| vec![(Test::Equals, expected.clone())]))
    }

    /// A number may be written with a sign before it, as in `>0`.
    pub fn of_count(expected: &Node) -> Self {
        let text = expected.as_text().unwrap_or_default().trim();
        let signs = [(">=", Test::AtLeast), ("<=", Test::AtMost), (">", Test::GreaterThan), ("<", Test::LessThan)];
        let signed =
            signs.into_iter().find_map(|(sign, test)| Some((test, Node::text(text.strip_prefix(sign)?.trim()))));
        signed.map_or_else(|| Self::of(expected), |test| Self(vec![test]))
    }

    /// The fault and the fix of an expectation that could never be judged. `is_open` tells texts that may still change.
    pub fn fault(&self, is_open: &dyn Fn(&str) -> bool) -> Option<(String, String)> {
        self.0.iter().find_map(|(test, operand)| {
            let needs =
                |what: &str| Some((format!("`{test}` cannot be `{}`", operand.inline()), format!("write {what}")));
            let text = operand.as_text();
            match test {
                _ if operand.value == Value::Empty => {
                    Some(("there is nothing to compare to".into(), "give a value, `\"\"` or `null`".into()))
                }
                _ if text.is_some_and(is_open) => None,
                Test::Equals => match operand.entries() {
                    [(key, _)] => nearest(key, Test::ALL.iter().map(|test| test.as_str()))
                        .filter(|meant| meant != key && meant.contains('_'))
                        .map(|meant| (format!("there is no test `{key}`"), format!("write `{meant}`"))),
                    _ => None,
                },
                Test::Contains | Test::NotContains if text == Some("") => needs("some text, since all texts hold none"),
                Test::Matches if text.is_none_or(|text| text.is_empty() || Regex::new(text).is_err()) => {
                    needs("a regular expression")
                }
                Test::OneOf if !operand.is_list() => needs("a list, such as `[new, paid]`"),
                Test::GreaterThan | Test::AtLeast | Test::LessThan | Test::AtMost
                    if order(operand, operand).is_none() =>
                {
                    needs("a number, or a date such as 2030-01-31")
                }
                Test::Length => Self::of_count(operand).fault(is_open),
                Test::Exists if text.and_then(scalars::flag).is_none() => needs("`true` or `false`"),
                _ => None,
            }
        })
    }

    /// Only `exists: false` holds of nothing.
    pub fn holds(&self, found: &Found) -> bool {
        self.0.iter().all(|(test, operand)| match (test, found) {
            (Test::Exists, _) => {
                let exists =
                    matches!(found, Found::One(_)) || matches!(found, Found::Matches(all) if !all.items().is_empty());
                scalars::flag(&operand.inline()) == Some(exists)
            }
            (_, Found::Nothing) => false,
            (Test::Length, Found::Matches(all)) => passes(*test, operand, all),
            (Test::Contains, Found::Matches(all)) => {
                passes(*test, operand, all)
                    || matches!(all.items(), [only] if is_text(only) && passes(*test, operand, only))
            }
            // A path that matches nothing may be mistyped.
            (Test::NotContains, Found::Matches(all)) => {
                let holds_it = |item: &Node| is_text(item) && passes(Test::Contains, operand, item);
                !all.items().is_empty() && passes(*test, operand, all) && !all.items().iter().any(holds_it)
            }
            (Test::Equals, Found::Matches(all)) if operand.is_list() => passes(*test, operand, all),
            (_, Found::Matches(all)) => {
                !all.items().is_empty() && all.items().iter().all(|it| passes(*test, operand, it))
            }
            (_, Found::One(value)) => passes(*test, operand, value),
        })
    }

    /// Such as `5`, or `at least 1, less than 9`.
    pub fn describe(&self) -> String {
        let part = |(test, operand): &(Test, Node)| match test {
            Test::Equals => shown(operand),
            Test::Length => format!("length {}", Self::of_count(operand).describe()),
            _ => format!("{} {}", test.as_str().replace('_', " "), shown(operand)),
        };
        self.0.iter().map(part).collect::<Vec<_>>().join(", ")
    }
}

impl Found {
    pub fn count(count: u64) -> Self {
        Self::One(Value::Literal(count.to_string()).into())
    }

    pub fn describe(&self) -> String {
        match self {
            Self::One(value) => shown(value),
            Self::Matches(all) if !all.items().is_empty() => shown(all),
            _ => "nothing".to_owned(),
        }
    }
}

fn shown(node: &Node) -> String {
    match &node.value {
        Value::Text(text) => format!("“{text}”"),
        Value::List(_) => format!("[{}]", node.inline()),
        Value::Map(_) => format!("{{{}}}", node.inline()),
        _ => node.inline(),
    }
}

fn passes(test: Test, operand: &Node, value: &Node) -> bool {
    let is_ordered = |wanted: fn(Ordering) -> bool| order(value, operand).is_some_and(wanted);
    match test {
        Test::Equals => is_same(operand, value),
        Test::NotEquals => !is_same(operand, value),
        Test::Contains => contains(value, operand) == Some(true),
        Test::NotContains => contains(value, operand) == Some(false),
        Test::Matches => {
            let pattern = Regex::new(&operand.inline()).ok();
            pattern.zip(text_of(value)).is_some_and(|(pattern, text)| pattern.is_match(text))
        }
        Test::OneOf => operand.items().iter().any(|option| is_same(option, value)),
        Test::GreaterThan => is_ordered(Ordering::is_gt),
        Test::AtLeast => is_ordered(Ordering::is_ge),
        Test::LessThan => is_ordered(Ordering::is_lt),
        Test::AtMost => is_ordered(Ordering::is_le),
        Test::Length => {
            let length = match &value.value {
                Value::List(items) => Some(items.len()),
                Value::Map(entries) => Some(entries.len()),
                _ => text_of(value).map(|text| text.chars().count()),
            };
            length.is_some_and(|length| Comparison::of_count(operand).holds(&Found::count(length as u64)))
        }
        Test::Exists => unreachable!("it is a test of whether there is a value"),
    }
}

fn is_text(value: &Node) -> bool {
    matches!(value.value, Value::Text(_))
}

/// A null has no text to search.
fn text_of(value: &Node) -> Option<&str> {
    value.as_text().filter(|text| *text != "null" || matches!(value.value, Value::Text(_)))
}

/// Scalars are compared as typed, except that a number is the same however many zeros end its fraction.
fn is_same(expected: &Node, value: &Node) -> bool {
    match (&expected.value, &value.value) {
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| is_same(ours, theirs))
        }
        (Value::Map(ours), Value::Map(theirs)) => ours.len() == theirs.len() && has_entries(value, expected),
        (Value::Text(ours) | Value::Literal(ours), Value::Literal(theirs)) if ours != theirs => {
            ours.parse::<serde_json::Number>().is_ok() && order(expected, value) == Some(Ordering::Equal)
        }
        _ => expected.as_text().is_some() && expected.as_text() == value.as_text(),
    }
}

fn has_entries(value: &Node, part: &Node) -> bool {
    part.entries().iter().all(|(key, expected)| value.get(key).is_some_and(|inner| is_same(expected, inner)))
}

/// `None` if the question makes no sense, so that neither answer passes.
fn contains(value: &Node, part: &Node) -> Option<bool> {
    let fits = |item: &Node| if part.is_map() { item.is_map() && has_entries(item, part) } else { is_same(part, item) };
    match &value.value {
        Value::List(items) => Some(items.iter().any(fits)),
        Value::Map(_) => part.is_map().then(|| fits(value)),
        _ => Some(text_of(value)?.contains(part.as_text()?)),
    }
}

/// Of two numbers, or of two dates or times in ISO form.
fn order(a: &Node, b: &Node) -> Option<Ordering> {
    let (a, b) = (a.as_text()?.trim(), b.as_text()?.trim());
    let of_numbers = decimal(a)
        .zip(decimal(b))
        .map(|((sign, a), (other_sign, b))| sign.cmp(&other_sign).then(if sign < 0 { b.cmp(&a) } else { a.cmp(&b) }));
    of_numbers.or_else(|| Some(moment(a)?.cmp(&moment(b)?)))
}

/// A number's sign, and its magnitude as an exponent and digits. A float would round long ids and amounts.
fn decimal(text: &str) -> Option<(i8, (i64, String))> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([+-]?)([0-9]+)(?:\.([0-9]+))?(?:[eE]([+-]?[0-9]{1,9}))?$").expect("the pattern is valid")
    });
    let parts = NUMBER.captures(text)?;
    let [sign, whole, fraction, exponent] = [1, 2, 3, 4].map(|at| parts.get(at).map_or("", |part| part.as_str()));
    let digits = format!("{whole}{fraction}");
    let digits = digits.trim_start_matches('0');
    if digits.is_empty() {
        return Some(Default::default());
    }
    let exponent = exponent.parse().unwrap_or(0) + digits.len() as i64 - fraction.len() as i64;
    Some((if sign == "-" { -1 } else { 1 }, (exponent, digits.trim_end_matches('0').to_owned())))
}

/// A time without a zone is taken as UTC.
fn moment(text: &str) -> Option<chrono::NaiveDateTime> {
    let text = text.replacen(' ', "T", 1);
    let zoned = chrono::DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%#z").map(|time| time.naive_utc());
    zoned.or_else(|_| text.parse()).or_else(|_| format!("{text}T00:00:00").parse()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value as Json, json};

    fn holds(expected: Json, value: Json) -> bool {
        Comparison::of(&Node::from_json(&expected)).holds(&Found::One(Node::from_json(&value)))
    }

    #[test]
    fn each_test_has_a_value_that_passes_and_one_that_does_not() {
        for (expected, right, wrong) in [
            (json!("00005"), json!("00005"), json!(5)),
            (json!("1.10"), json!("1.10"), json!("1.1")),
            (json!("10.50"), json!(10.5), json!(10.05)),
            (json!("9007199254740993"), json!(9007199254740993u64), json!(9007199254740992u64)),
            (json!({"a": [1, "x"]}), json!({"a": [1, "x"]}), json!({"a": [1, "x"], "b": 2})),
            (json!({"not_equals": 1}), json!(2), json!(1.0)),
            (json!({"contains": "Ann"}), json!(["Ann"]), json!(["Annette"])),
            (json!({"contains": {"id": 1}}), json!([{"id": 1, "b": 2}]), json!([{"id": 2}, 1])),
            (json!({"not_contains": "x"}), json!("abc"), json!({"y": 1})),
            (json!({"matches": "^A-\\d+$"}), json!("A-12"), json!("A-")),
            (json!({"one_of": [1, "b"]}), json!("b"), json!("c")),
            (json!({"greater_than": 9, "at_most": 10}), json!("10"), json!("ten")),
            (json!({"less_than": "2030-01-31"}), json!("2030-01-31 00:30:00+01"), json!("2030-01-31T00:00:00Z")),
            (json!({"length": ">1"}), json!([1, 2]), json!([1])),
        ] {
            assert!(holds(expected.clone(), right) && !holds(expected.clone(), wrong), "{expected}");
        }
    }

    #[test]
    fn nothing_passes_only_a_test_for_nothing() {
        for found in [Found::Nothing, Found::Matches(Node::list([]))] {
            let holds = |expected| Comparison::of(&Node::from_json(&expected)).holds(&found);
            assert!(holds(json!({"exists": false})));
            assert!(
                ![json!("null"), json!({"not_equals": 1}), json!({"not_contains": 1}), json!({"exists": true})]
                    .into_iter()
                    .any(holds)
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn numbers_are_ordered_by_value(a in "-?[0-2]{1,3}(\\.[0-2]{1,3})?(e-?[0-2])?", b in "-?[0-2]{1,3}(\\.[0-2]{1,3})?") {
            let expected = a.parse::<f64>().unwrap().partial_cmp(&b.parse().unwrap());
            prop_assert_eq!(order(&Node::text(a), &Node::text(b)), expected);
        }
    }
}
