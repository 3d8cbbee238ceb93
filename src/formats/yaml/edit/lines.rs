//! Finding lines and comments around a place in the text, which ends in a line break.

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The start of the next line.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1)
}

/// Only spaces and dashes stand before a key or a dash, so bytes are columns.
pub fn column(text: &str, at: usize) -> usize {
    at - line_start(text, at)
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('#')
}

/// The comment that follows `at` on its line, with the spaces before it.
pub fn trailing_comment(text: &str, at: usize) -> &str {
    Some(text[at..line_end(text, at)].trim_end_matches(['\r', '\n'])).filter(|rest| is_comment(rest)).unwrap_or("")
}

/// The start of the comment lines that stand directly above the line at `start`, and not before `limit`.
pub fn comments_above(text: &str, start: usize, limit: usize) -> usize {
    let above = text[limit..start].split_inclusive('\n').rev().take_while(|line| is_comment(line));
    start - above.map(str::len).sum::<usize>()
}

/// The end of the comment lines from `start` on that are indented beyond `column`.
pub fn comments_below(text: &str, start: usize, column: usize) -> usize {
    let below = text[start..].split_inclusive('\n').take_while(|line| is_comment(line) && indent(line) > column);
    start + below.map(str::len).sum::<usize>()
}

/// The comment lines of `lines`, indented no further than `column`, so that no block scalar above takes them in.
pub fn only_comments(lines: &str, column: usize) -> String {
    let comments = lines.split_inclusive('\n').filter(|line| is_comment(line));
    comments.map(|line| &line[indent(line).saturating_sub(column)..]).collect()
}
