//! Editing scalars, aliases, and lists and maps in brackets.

use saphyr_parser::ScalarStyle;

use super::Editor;
use super::layout::{Member, Part, Shape};
use super::lines;
use super::plan::Fate;
use crate::case::{Node, Value};
use crate::formats::yaml::scalar::{self, Context};
use crate::formats::yaml::write;

/// What stands between two members in brackets, without its comma.
struct Gap {
    /// The comment on the line of the member before.
    trailing: String,
    /// The spaces, line breaks and comments before the next member.
    leading: String,
    has_comma: bool,
}

impl<'a> Editor<'a> {
    /// A member's text from its start to the end of its value.
    pub(super) fn inline_member(
        &mut self,
        member: &'a Member<'a>,
        old: &'a Node,
        new: &'a Node,
        context: Context,
    ) -> String {
        let part = &member.value;
        let (head, value) = (&self.text[member.start..part.start], self.inline(part, old, new, context));
        match (head.is_empty(), value.is_empty()) {
            _ if part.start == part.end && old == new => head.to_owned(),
            (true, true) => write::flow_member(None, new),
            (false, true) if context == Context::Block => head.trim_ascii_end().to_owned(),
            // `{"a":1}` has no space after its colon, which only a quoted key allows.
            (false, _) if part.start == part.end || head.ends_with(':') && !head.starts_with(['"', '\'']) => {
                format!("{head} {value}")
            }
            _ => format!("{head}{value}"),
        }
    }

    pub(super) fn inline(&mut self, part: &'a Part<'a>, old: &'a Node, new: &'a Node, context: Context) -> String {
        let source = &self.text[part.content..part.end];
        let content = match (&part.shape, &new.value) {
            (Shape::Alias(name), _) if self.alias_holds(name, old, new) => source.to_owned(),
            (Shape::Alias(_), _) => write::inline(new, context),
            (Shape::Flow(members), Value::List(_) | Value::Map(_))
                if old.is_map() == new.is_map() && !members.is_empty() =>
            {
                self.flow(part, members, old, new)
            }
            _ if old == new => source.to_owned(),
            (Shape::Scalar(style), Value::Text(text)) => respell(text, *style, source, old, context),
            _ => write::inline(new, context),
        };
        self.remember(part, new);
        match part.anchor {
            _ if content == source => self.text[part.start..part.end].to_owned(),
            // A tag might give the new value another type, and an anchor on nothing is taken for a slip.
            Some(name) if !content.is_empty() => format!("&{name} {content}"),
            _ => content,
        }
    }

    fn flow(&mut self, part: &Part, members: &'a [Member<'a>], old: &'a Node, new: &'a Node) -> String {
        let text = self.text;
        let ends = [part.content + 1].into_iter().chain(members.iter().map(|member| member.value.end));
        let starts = members.iter().map(|member| member.start).chain([part.end - 1]);
        let between: Vec<&str> = ends.zip(starts).map(|(end, start)| &text[end..start]).collect();

        let mut written: Vec<(Option<usize>, String)> = Vec::new();
        let mut removed = Vec::new();
        for fate in self.plan(members, old, new) {
            match fate {
                Fate::Kept { at, old, new, renamed, .. } => {
                    let member = self.inline_member(&members[at], old, new, Context::Flow);
                    written.push((Some(at), self.with_key(member, &members[at], renamed, Context::Flow)));
                }
                Fate::Merge { at } => written.push((Some(at), text[members[at].start..members[at].value.end].into())),
                Fate::Added { key, new } => written.push((None, write::flow_member(key, new))),
                Fate::Removed { at } => removed.push((written.len(), at)),
                Fate::Vacated { .. } => {}
            }
        }
        let inside = if written.iter().map(|(at, _)| *at).eq((0..members.len()).map(Some)) {
            let members = written.iter().map(|(_, member)| member.as_str()).chain([""]);
            between.iter().zip(members).flat_map(|(gap, member)| [*gap, member]).collect()
        } else {
            let margin = lines::indent(&text[lines::line_start(text, part.content)..]) + self.style.map_indent;
            rearrange(&between, &written, &removed, &format!("{}{}", self.newline, " ".repeat(margin)))
        };
        [&text[part.content..=part.content], &inside, &text[part.end - 1..part.end]].concat()
    }
}

/// Joins members that were added, removed or moved, each with its comments.
/// `removed` pairs a place in `written` with the old member that stood before it.
fn rearrange(
    between: &[&str],
    written: &[(Option<usize>, String)],
    removed: &[(usize, usize)],
    new_line: &str,
) -> String {
    let gaps: Vec<Gap> = between.iter().map(|gap| Gap::of(gap)).collect();
    let (closing, first) = (&gaps[gaps.len() - 1], gaps[0].split().1);
    let usual = match gaps.len() {
        2 if !first.contains('\n') => " ",
        2 => first,
        _ => gaps[1].split().1,
    };
    let mut inside = gaps[0].trailing.clone();
    let mut ends_in_comment = !inside.is_empty();
    let mut removed = removed.iter().peekable();
    for place in 0..=written.len() {
        let (comments, margin) = match written.get(place) {
            None => closing.split(),
            Some((at, _)) => {
                let (comments, own) = at.map_or(("", usual), |at| gaps[at].split());
                (
                    comments,
                    if place == 0 {
                        first
                    } else if *at == Some(0) {
                        usual
                    } else {
                        own
                    },
                )
            }
        };
        let left = std::iter::from_fn(|| removed.next_if(|(before, _)| *before == place));
        let comments: String = left.map(|(_, at)| gaps[*at].split().0).chain([comments]).collect();
        ends_in_comment |= comments.contains('#');
        inside += &comments;
        inside += if ends_in_comment && !margin.contains('\n') { new_line } else { margin };
        if let Some((at, member)) = written.get(place) {
            let trailing = at.map_or("", |at| &gaps[at + 1].trailing);
            inside.extend([
                member.as_str(),
                if place + 1 < written.len() || closing.has_comma { "," } else { "" },
                trailing,
            ]);
            ends_in_comment = !trailing.is_empty();
        }
    }
    if inside.trim_ascii().is_empty() { String::new() } else { inside }
}

impl Gap {
    fn of(source: &str) -> Self {
        let mut text = String::new();
        for line in source.split_inclusive('\n') {
            let (punctuation, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            text.extend([&punctuation.replace(',', ""), comment]);
        }
        let (trailing, leading) = text.split_at(text.find(['\r', '\n']).unwrap_or(0));
        let trailing = if lines::is_comment(trailing) { trailing } else { "" };
        Self { trailing: trailing.to_owned(), leading: leading.to_owned(), has_comma: text.len() < source.len() }
    }

    /// The whole lines before the next member, and the break and indentation of its own line.
    fn split(&self) -> (&str, &str) {
        let last_break = self.leading.rfind('\n').unwrap_or(0);
        self.leading.split_at(self.leading[..last_break].trim_end_matches('\r').len())
    }
}

/// New text in the quotes that the old text had.
fn respell(text: &str, style: ScalarStyle, old_source: &str, old: &Node, context: Context) -> String {
    // Whoever left `00004` unquoted would write `00005` so, as long as it is read back as text.
    let numbers_are_text = Value::unquoted(old_source) != old.value && text != "null";
    let stays_text = numbers_are_text || matches!(Value::unquoted(text), Value::Text(_));
    match style {
        ScalarStyle::SingleQuoted => scalar::single_quoted(text),
        ScalarStyle::DoubleQuoted => scalar::double_quoted(text),
        _ if is_number_like(old_source) && is_number_like(text) && stays_text && scalar::is_plain(text, context) => {
            text.to_owned()
        }
        _ => scalar::inline(text, context),
    }
}

fn is_number_like(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && scalar::looks_typed(text)
}
