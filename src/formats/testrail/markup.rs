//! TestRail's texts are Markdown with tables of its own, or HTML from its rich-text editor.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::formats::draft::{clean, plain_text};
use crate::formats::pattern;
use crate::formats::prose::html::without_markup;
use crate::formats::prose::line::Marker;

/// Stands for a picture that is all that a step says, so that the step is not lost with it.
const ONLY_A_PICTURE: &str = "As in the picture";

/// The text, lists and tables. A picture becomes `[picture ID]`, and a link is followed by its address.
pub fn plain(text: &str) -> String {
    static PICTURE: LazyLock<Regex> = LazyLock::new(|| {
        let address = r"attachments/get/([0-9A-Za-z-]+)";
        pattern(&format!(r"!\[[^\]\n]*\]\([^)\s]*?{address}[^)\n]*\)|(?i:<img)\s[^>]*?{address}[^>]*>"))
    });
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?is-u)^\s*<(p|div|ol|ul|table|span|html|meta|style|h[1-6]|pre|blockquote|strong|em|font|figure)[\s>]",
        )
    });
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)<a\s[^>]*?href="(https?://[^"]*)"[^>]*>(.*?)</a>"#));
    let is_html = text.contains("</") && START.is_match(text);
    let text = PICTURE.replace_all(text, "[picture $1$2]");
    if is_html {
        let with_address = |link: &Captures| match link[2].contains(&link[1]) {
            true => link[2].to_owned(),
            false => format!("{} ({})", &link[2], &link[1]),
        };
        return plain_text(&without_markup(&LINK.replace_all(&text, with_address))).trim().to_owned();
    }
    let text = clean(&text);
    if !text.contains("||") {
        return text.into_owned();
    }
    text.lines().map(table_row).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn table_row(line: &str) -> String {
    let (cells, edge) = match (line.strip_prefix("|||"), line.strip_prefix("||")) {
        // Colons say how a column is aligned.
        (Some(header), _) => (header, &[' ', ':'][..]),
        (_, Some(row)) => (row, &[' '][..]),
        _ => return line.to_owned(),
    };
    cells.split('|').map(|cell| cell.trim_matches(edge)).collect::<Vec<_>>().join(" | ")
}

/// Takes the pictures out of a [`plain`] text, and adds their ids to `ids`.
pub(super) fn without_pictures(text: &str, ids: &mut Vec<String>) -> String {
    static PICTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r" *\[picture ([0-9A-Za-z-]+)\]"));
    if !text.contains("[picture ") {
        return text.to_owned();
    }
    for found in PICTURE.captures_iter(text) {
        if !ids.iter().any(|known| *known == found[1]) {
            ids.push(found[1].to_owned());
        }
    }
    let of_line = |line: &str| match PICTURE.replace_all(line, "").trim_end() {
        rest if rest == line.trim_end() => Some(rest.to_owned()),
        "" => None,
        rest if Marker::split(&format!("{} ", rest.trim())).1.is_empty() => Some(format!("{rest} {ONLY_A_PICTURE}")),
        rest => Some(rest.to_owned()),
    };
    match text.lines().filter_map(of_line).collect::<Vec<_>>().join("\n").trim() {
        "" => ONLY_A_PICTURE.to_owned(),
        rest => rest.to_owned(),
    }
}
