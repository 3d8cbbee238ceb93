//! Documents that follow an API test: a `Wait` in each step, and a table of the values to take from its debug log.

use std::sync::LazyLock;

use regex::Regex;

use super::line::Item;
use crate::case::Node;
use crate::formats::draft::{self, Draft, is_nothing, text_at};
use crate::formats::pattern;
use crate::formats::role::folded;
use crate::formats::table::Row;

const DEBUG_LOG: &str = "debug_log";

/// The first wait in seconds, by what is waited for.
fn usual_interval(condition: &str) -> &'static str {
    static CONVERSATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:AI|(?i-u:agent|assistant|chatbot))\b"));
    static LIGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\b(?:chip|dialog|toggle|tooltip)s?\b"));
    [(&CONVERSATION, "30"), (&LIGHT, "5")].into_iter().find(|(it, _)| it.is_match(condition)).map_or("10", |it| it.1)
}

/// A wait is one more sentence of the last step's action. One for a condition also has the step's checks polled.
pub fn add_wait(case: &mut Draft, wait: &Item) {
    static INTERVAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bW`? *= *([0-9]+)"));
    static POLLING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"[(*`]*(?:(?i-u:(?:use |using |with )?bounded (?:snapshot )?polling)|(?:with )?[*`]*\bW`? *= *[0-9]+s?)[)*`,;]*",
        )
    });
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i-u)^(wait )?(for )?[0-9.]+ ?(ms|s|secs?|seconds?|min|minutes?)$"));
    static AWAITED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"^["“`][^"“”`]+["”`]$| to (?:be|load|appear|disappear|open|close|finish|show|change)"#)
    });
    if is_nothing(&wait.text) {
        return;
    }
    let without_polling = POLLING.replace_all(&wait.text, "");
    let condition = without_polling.trim_matches([' ', '.', ',', ';', ':', '—', '-']);
    let opening = match condition.split(' ').next().unwrap_or_default().to_lowercase().as_str() {
        "wait" => "",
        "for" | "until" => "Wait ",
        _ if TIME.is_match(condition) => "Wait ",
        _ if AWAITED.is_match(condition) => "Wait for ",
        _ => "Wait until ",
    };
    if case.steps.is_empty() {
        case.steps.push(draft::step("", "", "", wait.line));
    }
    let Some(step) = case.steps.last_mut() else { return };
    if !condition.is_empty() {
        draft::append(step, "action", &format!("{opening}{condition}"), wait.line);
    }
    if !TIME.is_match(condition) {
        let interval = INTERVAL.captures(&wait.text).map(|found| found[1].to_owned());
        step.set("poll", text_at(format!("{}s", interval.as_deref().unwrap_or(usual_interval(condition))), wait.line));
    }
}

/// Reads a table of variables, each with the step of the log and the field of its response that hold it.
pub fn add_extraction(case: &mut Draft, rows: &[Row]) {
    static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)(?:step[ _]*|^)([0-9]+(?:\.[0-9]+)*[a-z]?)\b"));
    static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^` ]+)`"));
    let Some((header, rows)) = rows.split_first() else { return };
    let names: Vec<String> = header.cells().map(folded).collect();
    let column = |words: &[&str], taken: &[Option<usize>]| {
        let fits = |word: &&str| (0..names.len()).find(|at| names[*at].contains(word) && !taken.contains(&Some(*at)));
        words.iter().find_map(fits)
    };
    let variable = column(&["variable", "placeholder"], &[]).unwrap_or(0);
    let field = column(&["field", "path", "key", "property"], &[Some(variable)]);
    let source = column(&["step", "source", "from"], &[Some(variable), field]);
    let bare = |text: &str| text.trim_matches(['`', '*', '{', '}', '$', ' ']).trim_start_matches('.').to_owned();
    let mut extract = Node { line: header.line, ..Node::empty_map() };
    for row in rows.iter().filter(|row| !row.cell(variable).trim().is_empty()) {
        let (name, source) = (bare(row.cell(variable)), source.map_or("", |at| row.cell(at)).trim());
        let code = |text: &str| CODE.captures_iter(text).last().map(|found| bare(&found[1]));
        let field = field.map(|at| row.cell(at)).filter(|text| !is_nothing(text));
        let field = field.map(|text| code(text).unwrap_or_else(|| bare(text))).or_else(|| code(source));
        let step = STEP.captures(source).map_or(String::new(), |found| format!("Step {}: ", &found[1]));
        extract.set(&name, text_at(step + field.as_ref().unwrap_or(&name), row.line));
    }
    let mut log = case.keys.remove(DEBUG_LOG).unwrap_or(Node { line: header.line, ..Node::empty_map() });
    log.set("extract", extract);
    case.keys.set(DEBUG_LOG, log);
}

/// Says which log a case reads: the front matter's feature and test requirement, or else the number in its name.
pub fn name_log(case: &mut Draft, stem: &str) {
    static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)(?:^|[ _-])TR[ _-]?([0-9]+)"));
    let Some(mut log) = case.keys.remove(DEBUG_LOG) else { return };
    let (keys, line) = (&case.keys, log.line);
    let said = |names: &[&str]| {
        let entries = keys.entries().iter().chain(keys.get(draft::FIELDS).map_or(&[][..], Node::entries));
        entries.filter(|(key, _)| names.contains(&folded(key).as_str())).find_map(|(_, node)| node.as_text())
    };
    let in_name = |name: &str| Some(REQUIREMENT.captures(name)?[1].to_owned());
    let requirement = said(&["tr", "trnumber", "trid", "testrequirement"])
        .and_then(|text| in_name(text).or_else(|| text.parse::<u32>().ok().map(|number| number.to_string())))
        .or_else(|| [Some(stem), keys.text_at("id"), keys.text_at("title")].into_iter().flatten().find_map(in_name));
    for (key, value) in [("tr", requirement), ("feature", said(&["feature", "featureid"]).map(str::to_owned))] {
        if let Some(value) = value.filter(|_| log.is_map() && log.get(key).is_none()) {
            log.set_after(&[], key, text_at(value, line));
        }
    }
    case.keys.set(DEBUG_LOG, log);
}
