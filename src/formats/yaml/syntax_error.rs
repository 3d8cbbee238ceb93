//! Turns the parser's complaint into the slip that people usually made.

use saphyr_parser::ScanError;

use crate::case::Problem;

pub(super) fn explain(error: &ScanError, text: &str) -> Problem {
    if let Some(at) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        let fix = "keep one side, and remove the `<<<<<<<`, `=======` and `>>>>>>>` lines";
        return Problem::new(at as u32 + 1, "the file holds an unresolved git conflict", fix);
    }
    let number = error.marker().line().clamp(1, text.lines().count().max(1));
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let says = |words: &str| error.info().contains(words);
    let (fault, fix) = if indent.contains('\t') || says("tab") && !says("unprintable") {
        ("YAML does not allow a tab here", "indent with spaces")
    } else if indent.contains(|c| c != ' ') {
        ("this line is indented with no-break or other special spaces", "indent with ordinary spaces")
    } else if says("mapping values are not allowed") && line.matches(": ").count() + ends_in_colon(line) > 1 {
        ("this text holds `: `, which starts a new key", "put the text in quotes")
    } else if says("unknown escape") || says("hexadecimal") || says("escape code") {
        ("a backslash in double quotes starts an escape", "use single quotes, or write `\\\\`")
    } else if says("trailing content") {
        ("text goes on after its closing quote", "put the whole text in single quotes: '\"Saved\" is shown'")
    } else if says("quoted scalar") {
        ("a quote is not closed", "add the closing quote, and indent text that spans lines")
    } else if says("unknown anchor") {
        ("this alias has no anchor above it", "put text that starts with `*` in quotes")
    } else if says("flow") || says("bracket") {
        ("a `[` or `{` is not closed properly", "close it, or put text that holds brackets in quotes")
    } else if says("unexpected character") {
        ("text cannot start with this character", "put the text in quotes")
    } else if says("unprintable") {
        ("this line holds a control character", "remove it")
    } else if says("recursion") {
        ("lists and maps nest too deep", "flatten the data")
    } else if says("simple key") {
        ("this line is neither `key: value` nor `- item`", "add the `: `, or indent text that spans lines")
    } else {
        let fix = "line it up with its neighbours, put a space after each `:` and `-`, and quote text with punctuation";
        return Problem::new(number as u32, format!("this is not valid YAML ({})", error.info()), fix);
    };
    Problem::new(number as u32, fault, fix)
}

fn ends_in_colon(line: &str) -> usize {
    usize::from(line.ends_with(':'))
}
