//! The text in the HTML that rich-text editors leave in exports.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::formats::pattern;

/// Markup is dropped only from a text that starts with a paragraph or a list, since a step may well type `<b>`.
/// In any other, only `<br>` outside quotes is read.
pub fn to_text(text: &str) -> Cow<'_, str> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is-u)^\s*<(p|div|ol|ul|table|span|html)[\s>]"));
    static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"\n]{0,40}"|`[^`\n]*`|(<[bB][rR] ?/?>)"#));
    match text {
        _ if !text.contains('<') => Cow::Borrowed(text),
        _ if START.is_match(text) && text.contains("</") => Cow::Owned(without_markup(text)),
        _ => BREAK.replace_all(text, |found: &Captures| found.get(1).map_or(&found[0], |_| "\n").to_owned()),
    }
}

pub fn without_markup(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?s)<!--.*?-->|<style.*?</style>|<script.*?</script>|<(/?)([a-zA-Z][a-zA-Z0-9:]*)(?:"[^"]*"|[^">])*>"#,
        )
    });
    // For each open list, the number of its last item if it counts them.
    let (mut text, mut lists, mut from) = (String::new(), Vec::<Option<u32>>::new(), 0);
    // True after an item's marker or a cell's start, which the paragraph that follows must stay beside.
    let mut is_line_open = false;
    for tag in TAG.captures_iter(html) {
        let words = &html[from..tag.get_match().start()];
        is_line_open &= words.trim().is_empty();
        push_words(&mut text, words);
        from = tag.get_match().end();
        let name = tag.get(2).map_or(String::new(), |name| name.as_str().to_ascii_lowercase());
        let is_end = tag.get(1).is_some_and(|slash| !slash.is_empty());
        match (name.as_str(), is_end) {
            ("ol" | "ul", false) => lists.push((name == "ol").then_some(0)),
            ("ol" | "ul", true) => drop(lists.pop()),
            ("li", false) => {
                text += &format!("\n{}", "   ".repeat(lists.len().clamp(1, 8) - 1));
                match lists.last_mut() {
                    Some(Some(number)) => {
                        *number += 1;
                        text += &format!("{number}. ");
                    }
                    _ => text += "- ",
                }
                is_line_open = true;
            }
            ("td" | "th", false) => is_line_open = true,
            ("td" | "th", true) => {
                // Editors put a paragraph in each cell, which must not end the row.
                if !std::mem::take(&mut is_line_open) {
                    text.truncate(text.trim_end().len());
                }
                text += " | ";
            }
            ("s" | "del" | "strike", _) => text += "~~",
            ("b" | "strong", _) => text += "**",
            ("br" | "p" | "div" | "tr" | "li" | "pre" | "h1" | "h2" | "h3" | "h4", _) if !is_line_open => text += "\n",
            _ => {}
        }
    }
    push_words(&mut text, &html[from..]);
    let lines = text.lines().map(|line| line.trim_end().trim_end_matches(" |")).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

fn push_words(text: &mut String, html: &str) {
    static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"&#?[a-zA-Z0-9]+;"));
    // The Markdown parser knows every entity of HTML.
    let decode = |entity: &Captures| {
        let texts = pulldown_cmark::Parser::new(&entity[0]).filter_map(|event| match event {
            pulldown_cmark::Event::Text(text) => Some(text.into_string()),
            _ => None,
        });
        texts.collect::<String>()
    };
    for c in ENTITY.replace_all(html, decode).chars() {
        match c.is_whitespace() {
            true if text.is_empty() || text.ends_with([' ', '\n']) => {}
            true => text.push(' '),
            false => text.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::to_text;

    #[test]
    fn pasted_html_gives_its_text_and_typed_html_stays() {
        let pasted = r#"<div style="a>b"><style>p{}</style><ol><li><p>Open&nbsp;Pots</p></li><li>Click <b>Add</b> &amp; go</li></ol></div>"#;
        assert_eq!(to_text(pasted), "1. Open Pots\n2. Click **Add** & go");
        assert_eq!(to_text("Type \"a<br>b\" and <i>c</i><br/>Save"), "Type \"a<br>b\" and <i>c</i>\nSave");
    }
}
