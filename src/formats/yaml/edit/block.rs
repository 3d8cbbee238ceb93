//! Editing lists and maps that are laid out in lines.

use std::ops::Range;

use saphyr_parser::ScalarStyle;

use super::Editor;
use super::layout::{Member, Part, Shape, block_header};
use super::lines::{self, line_end, line_start};
use super::plan::Fate;
use crate::case::{Node, Value};
use crate::formats::yaml::scalar::{self, Context, Lines};
use crate::formats::yaml::write::{Head, Style, has_members};

/// The lines that belong to one member.
struct Chunk<'a> {
    /// Blank lines, and comments that a blank line sets apart. They stay when the member moves.
    spacing: &'a str,
    above: &'a str,
    /// Deeper comments that follow it.
    below: &'a str,
    end: usize,
}

impl<'a> Editor<'a> {
    /// The new lines of a block, and the old ones that they replace. Comments before `limit` are not its own.
    pub(super) fn block(
        &mut self,
        members: &'a [Member<'a>],
        limit: usize,
        old: &'a Node,
        new: &'a Node,
    ) -> (Range<usize>, String) {
        let column = lines::column(self.text, members[0].start);
        let chunks = self.chunks(members, limit);
        let is_airy = old.is_list() && members.len() > 1 && chunks[1..].iter().all(|chunk| !chunk.spacing.is_empty());
        let usual_spacing = if is_airy { self.newline } else { "" };
        let style = Style { dash_width: self.dash_width(&members[0]).unwrap_or(self.style.dash_width), ..self.style };

        let mut body = Body::default();
        for fate in self.plan(members, old, new) {
            match fate {
                Fate::Kept { at, old, new, has_moved, renamed } => {
                    let (member, chunk) = (&members[at], &chunks[at]);
                    let spacing = if has_moved || at == 0 { usual_spacing } else { chunk.spacing };
                    let lines = self.member(member, Head { column, is_key: member.key.is_some() }, chunk.end, old, new);
                    let lines = self.with_key(lines, member, renamed, Context::Block);
                    body.push(spacing, &[chunk.above, &" ".repeat(column), &lines]);
                }
                Fate::Merge { at } => {
                    let (chunk, lines) = (&chunks[at], &self.text[members[at].start..chunks[at].end]);
                    body.push(chunk.spacing, &[chunk.above, &" ".repeat(column), lines]);
                }
                Fate::Added { key, new } => body.push(usual_spacing, &[&self.ended(&style.member(key, new, column))]),
                Fate::Vacated { at } => body.leave(chunks[at].spacing, ""),
                Fate::Removed { at } => {
                    let Chunk { spacing, above, below, .. } = chunks[at];
                    body.leave(spacing, &lines::only_comments(&[above, below].concat(), column));
                }
            }
        }
        let start = line_start(self.text, members[0].start) - chunks[0].above.len();
        (start..chunks[members.len() - 1].end, body.text)
    }

    fn chunks(&self, members: &[Member], mut limit: usize) -> Vec<Chunk<'a>> {
        let text = self.text;
        let mut chunks = Vec::with_capacity(members.len());
        for member in members {
            let (start, last_line_end) = (line_start(text, member.start), line_end(text, member.value.end));
            let top = lines::comments_above(text, start, limit.min(start));
            let end = lines::comments_below(text, last_line_end, member.start - start);
            let spacing = if chunks.is_empty() { "" } else { &text[limit.min(top)..top] };
            chunks.push(Chunk { spacing, above: &text[top..start], below: &text[last_line_end..end], end });
            limit = end;
        }
        chunks
    }

    /// A member's text from its key or dash to `end`.
    fn member(&mut self, member: &'a Member<'a>, head: Head, end: usize, old: &'a Node, new: &'a Node) -> String {
        let (text, part) = (self.text, &member.value);
        let edited = match &part.shape {
            Shape::Block(members) if has_members(new) && old.is_map() == new.is_map() => {
                let limit = line_end(text, if part.properties_end > part.start { part.start } else { member.start });
                let (replaced, body) = self.block(members, limit, old, new);
                let rest = &text[replaced.end.min(end)..end];
                if replaced.start > member.start {
                    [&text[member.start..replaced.start], &body, rest].concat()
                } else {
                    // The block starts beside its dash.
                    [&text[member.start..members[0].start], body.trim_ascii_start(), rest].concat()
                }
            }
            _ if part.is_block_scalar() && old == new && self.keeps_block_scalars => text[member.start..end].to_owned(),
            _ if self.stays_inline(part, head, old, new) => {
                self.inline_member(member, old, new, Context::Block) + &text[part.end..end]
            }
            _ => self.replaced(member, head, end, new),
        };
        self.remember(part, new);
        edited
    }

    fn stays_inline(&self, part: &Part, head: Head, old: &Node, new: &Node) -> bool {
        let is_one_line = || self.style.value(new, head).1.is_empty();
        match &part.shape {
            Shape::Block(_) => false,
            _ if part.is_block_scalar() => false,
            Shape::Alias(name) => self.alias_holds(name, old, new) || is_one_line(),
            Shape::Flow(members) if members.is_empty() => {
                is_one_line() || new.is_list() && new.items().iter().all(|item| item.as_text().is_some())
            }
            Shape::Flow(_) | Shape::Shorthand => new.as_text().is_none() || is_one_line(),
            Shape::Scalar(ScalarStyle::DoubleQuoted) => new.as_text().is_some() || is_one_line(),
            Shape::Scalar(_) | Shape::Empty => old == new || is_one_line(),
        }
    }

    /// Writes a member's value anew, with its anchor and the comments beside and below its key.
    fn replaced(&self, member: &Member, head: Head, end: usize, new: &Node) -> String {
        let (text, part) = (self.text, &member.value);
        let (beside, below) = self.as_block_scalar_again(part, new).unwrap_or_else(|| self.style.value(new, head));
        let old_header_end = match part.shape {
            Shape::Block(_) => part.content,
            _ if part.is_block_scalar() => part.content + block_header(&text[part.content..]).len(),
            _ => part.end,
        };
        let mut beside_head = [member.head_end, part.properties_end, old_header_end].into_iter();
        let comment = beside_head.find_map(|at| Some(lines::trailing_comment(text, at)).filter(|it| !it.is_empty()));
        let anchor =
            part.anchor.filter(|_| new.value != Value::Empty).map(|name| format!(" &{name}")).unwrap_or_default();
        let space = if beside.is_empty() { "" } else { " " };
        let key = &text[member.start..member.head_end];
        let lines = match comment {
            None if !head.is_key && anchor.is_empty() && has_members(new) => format!("-{}", &below[head.column + 1..]),
            _ => format!("{key}{anchor}{space}{beside}{}\n{below}", comment.unwrap_or_default()),
        };

        let first_line_end = line_end(text, member.start);
        let mut comments = text[first_line_end..line_start(text, part.content).max(first_line_end)].to_owned();
        if let Shape::Block(members) = &part.shape {
            for pair in members.windows(2) {
                comments += &text[line_end(text, pair[0].value.end)..line_start(text, pair[1].start)];
            }
        }
        comments += &text[line_end(text, part.end).min(end)..end];
        let deepest = if new.as_text().is_some() && !below.is_empty() { head.column } else { usize::MAX };
        self.ended(&lines) + &lines::only_comments(&comments, deepest)
    }

    /// New text for a `|` or `>` scalar, in the old one's indentation and width.
    fn as_block_scalar_again(&self, part: &Part, new: &Node) -> Option<(String, String)> {
        let Value::Text(text) = &new.value else { return None };
        if !part.is_block_scalar() || !self.style.block_scalars {
            return None;
        }
        let old_lines = self.text[part.content..part.end].lines().skip(1).filter(|line| !line.trim_ascii().is_empty());
        let indent = old_lines.clone().map(lines::indent).min()?;
        let widest = old_lines.clone().map(|line| line.chars().count() - indent).max()?;
        let layout = match part.shape {
            Shape::Scalar(ScalarStyle::Literal) => Lines::Literal,
            _ => Lines::Folded { width: if old_lines.count() > 1 { widest } else { widest.max(100) } },
        };
        scalar::block(text, layout, indent)
    }
}

/// A block's new lines.
#[derive(Default)]
struct Body<'a> {
    text: String,
    /// Blank lines that stood before a member that has left, and still divide what was around it.
    left_spacing: &'a str,
    /// Spacing was written last, so the next member needs no more.
    ends_in_spacing: bool,
}

impl<'a> Body<'a> {
    fn push(&mut self, spacing: &'a str, pieces: &[&str]) {
        self.space(spacing);
        self.text.extend(pieces.iter().copied());
        self.ends_in_spacing = false;
    }

    fn leave(&mut self, spacing: &'a str, comments: &str) {
        if spacing.contains('#') || !comments.is_empty() {
            self.push(spacing, &[comments]);
            self.ends_in_spacing = comments.is_empty();
        } else if !spacing.is_empty() {
            self.left_spacing = spacing;
        }
    }

    fn space(&mut self, own: &'a str) {
        let left = std::mem::take(&mut self.left_spacing);
        let spacing = if own.is_empty() { left } else { own };
        if spacing.contains('#') || !self.text.is_empty() && !self.ends_in_spacing {
            self.text += spacing;
        }
    }
}
