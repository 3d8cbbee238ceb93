//! Spelling one text so that every YAML reader takes it back as that text.

use std::fmt::Write;

/// Where a scalar stands. Inside brackets, more characters have a meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    Flow,
}

/// The text on one line, in quotes only if it needs them.
pub(super) fn inline(text: &str, context: Context) -> String {
    if is_plain(text, context) && !looks_typed(text) {
        text.to_owned()
    } else if text.contains(['"', '\\']) {
        single_quoted(text)
    } else {
        double_quoted(text)
    }
}

/// Falls back to double quotes for what only an escape can spell.
pub(super) fn single_quoted(text: &str) -> String {
    if text.contains(needs_escape) { double_quoted(text) } else { format!("'{}'", text.replace('\'', "''")) }
}

pub(super) fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(c) => write!(quoted, "\\u{:04X}", c as u32).expect("a String takes any text"),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// True when the syntax allows the text without quotes.
pub(super) fn is_plain(text: &str, context: Context) -> bool {
    let is_dash_word = text.strip_prefix('-').is_some_and(|rest| !rest.is_empty() && !rest.starts_with(' '));
    !text.is_empty()
        && (is_dash_word || !text.starts_with(|c| " -?:,[]{}#&*!|>'\"%@`".contains(c)))
        && !text.ends_with([' ', ':'])
        && !["---", "..."].iter().any(|marker| text.starts_with(marker))
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
        && (context == Context::Block || !text.contains([',', '[', ']', '{', '}', ':', '?']))
}

/// True when YAML 1.1 or 1.2 would read the unquoted text as a switch, a null, a number or a time.
pub(super) fn looks_typed(text: &str) -> bool {
    const WORDS: [&str; 14] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".inf", ".nan"];
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let only = |text: &str, others: &str| text.chars().all(|c| c.is_ascii_digit() || others.contains(c));
    let has_radix =
        ["0x", "0o", "0b"].iter().any(|radix| unsigned.strip_prefix(radix).is_some_and(|it| only(it, "abcdefABCDEF_")));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, ""));
    let is_number = mantissa.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && only(mantissa, "_:.")
        && mantissa.matches('.').count() <= 1
        && only(exponent, "+-");
    let is_time = text
        .split_once('-')
        .is_some_and(|(year, rest)| year.len() == 4 && only(year, "") && rest.contains('-') && only(rest, "-:.+ TtZ"));
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(unsigned)) || has_radix || is_number || is_time
}

/// How a text's own lines are laid out below `|` or `>`.
#[derive(Clone, Copy)]
pub(super) enum Lines {
    Literal,
    Folded { width: usize },
}

/// The header and lines of a block scalar, unless its spaces or characters need quotes.
pub(super) fn block(text: &str, lines: Lines, indent: usize) -> Option<(String, String)> {
    let (body, chomping) = text.strip_suffix('\n').map_or((text, "-"), |body| (body, ""));
    let fits = !body.is_empty()
        && !body.starts_with([' ', '\t', '\n'])
        && !body.ends_with('\n')
        && !body.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
        && !body.lines().any(|line| !line.is_empty() && line.trim().is_empty());
    if !fits {
        return None;
    }
    let (indicator, body) = match lines {
        Lines::Folded { width } if !body.lines().any(|line| line.starts_with([' ', '\t'])) => ('>', fold(body, width)),
        _ => ('|', body.to_owned()),
    };
    let margin = " ".repeat(indent);
    let indented = body.lines().flat_map(|line| [if line.is_empty() { "" } else { &margin }, line, "\n"]);
    Some((format!("{indicator}{chomping}"), indented.collect()))
}

/// Below `>`, a single line break reads as a space, so each real one needs an empty line.
fn fold(text: &str, width: usize) -> String {
    let mut folded = String::new();
    for paragraph in text.lines() {
        let mut column = 0;
        let mut previous = None;
        for word in paragraph.split(' ') {
            let length = word.chars().count();
            match previous {
                Some(true) if column + 1 + length > width && word.starts_with(|c| c != '\t') => {
                    folded.push('\n');
                    column = 0;
                }
                Some(_) => {
                    folded.push(' ');
                    column += 1;
                }
                None => {}
            }
            folded += word;
            column += length;
            previous = Some(!word.is_empty());
        }
        folded += if paragraph.is_empty() { "\n" } else { "\n\n" };
    }
    folded.trim_end_matches('\n').to_owned()
}
