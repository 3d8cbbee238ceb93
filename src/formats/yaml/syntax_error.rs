//! Turns the parser's complaint into the slip that people usually made.

use saphyr_parser::ScanError;

use crate::case::Problem;

pub(super) fn explain(error: &ScanError, text: &str) -> Problem {
    let mut lines = text.lines().zip(1..).take(error.marker().line() + 1);
    if let Some(problem) = lines.find_map(|(line, number)| stray_marks(line, number)) {
        return problem;
    }
    let number = error.marker().line().clamp(1, text.lines().count().max(1));
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let says = |words: &str| error.info().contains(words);
    let (fault, fix) = if indent.contains('\t') || says("tab") && !says("unprintable") {
        ("YAML does not allow a tab here", "indent with spaces")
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

/// What git, a chat or a web page left in the file. The parser often stumbles only some lines later.
fn stray_marks(line: &str, number: u32) -> Option<Problem> {
    let is_special_space = |c: char| c.is_whitespace() && !c.is_ascii();
    let after_key = line.split_once(':').map_or("", |(_, rest)| rest);
    let after_dash = line.trim_ascii_start().strip_prefix('-').unwrap_or_default();
    let (fault, fix) = if line.starts_with("<<<<<<< ") {
        (
            "the file holds an unresolved git conflict",
            "keep one side, and remove the `<<<<<<<`, `=======` and `>>>>>>>` lines",
        )
    } else if line.starts_with("```") {
        ("this is a Markdown code fence, not YAML", "remove the lines that start with ```")
    } else if [line.trim_ascii_start(), after_key, after_dash].iter().any(|rest| rest.starts_with(is_special_space)) {
        ("this line has a no-break or other special space where YAML needs an ordinary one", "type its spaces again")
    } else {
        return None;
    };
    Some(Problem::new(number, fault, fix))
}

fn ends_in_colon(line: &str) -> usize {
    usize::from(line.ends_with(':'))
}
