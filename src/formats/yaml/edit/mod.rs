//! Changing a file so that it holds another case, and touching only the lines that differ.
//!
//! The old text is copied piece by piece around the places that `layout` finds. The result is read back and
//! compared with the intended case, so a fault here refuses a save and cannot corrupt one.

mod block;
mod inline;
mod layout;
mod lines;
mod plan;

use self::layout::{Member, Part, Shape};
use self::plan::{Anchors, Fate};
use super::read::read_case;
use super::scalar::{self, Context};
use super::write::{Style, has_members};
use crate::case::{Node, Problem, Value, settle_types};
use crate::formats::{self, LARGEST_FILE, encode_like};

/// Gives `original` with the edits that make it `intended`; the same bytes if it is that already.
/// A list item is recognised by its [`Node::line`] in `original`, or without one by its content.
pub fn edit(original: &[u8], intended: &Node) -> Result<Vec<u8>, Problem> {
    let old = comparable(read_case(original)?);
    let new = comparable(intended.clone());
    if old == new {
        return Ok(original.to_vec());
    }
    let source = formats::text(original)?;
    let ends_lines_with_cr = source.contains('\r') && !source.contains('\n');
    let mut text = if ends_lines_with_cr { source.replace('\r', "\n") } else { source.into_owned() };
    let newline = if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" };
    let lacks_last_newline = !text.is_empty() && !text.ends_with('\n');
    if lacks_last_newline {
        text += newline;
    }
    let root = if old.value == Value::Empty { None } else { Some(layout::of(&text).ok_or_else(refusal)?) };

    // A block scalar takes in the deeper comments and blank lines that come to stand below it.
    // If that happens, new ones are quoted instead, and then old ones too.
    for (block_scalars, keeps_block_scalars) in [(true, true), (false, true), (false, false)] {
        let style = Style { block_scalars, ..Style::default() };
        let editor = Editor { text: &text, newline, style, keeps_block_scalars, anchors: Anchors::new() };
        let mut edited = editor.document(root.as_ref(), &old, &new);
        if lacks_last_newline && edited.ends_with(newline) {
            edited.truncate(edited.len() - newline.len());
        }
        let suits_other_tools = is_read_by_libyaml(&edited) || !is_read_by_libyaml(&text);
        let bytes = encode_like(original, &if ends_lines_with_cr { edited.replace('\n', "\r") } else { edited });
        if bytes.len() > LARGEST_FILE {
            return Err(formats::too_large());
        }
        if suits_other_tools && read_case(&bytes).is_ok_and(|result| comparable(result) == new) {
            return Ok(bytes);
        }
    }
    Err(refusal())
}

/// Most other tools read YAML as libyaml does, and a save must not take a file away from them.
fn is_read_by_libyaml(text: &str) -> bool {
    serde_yaml::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn refusal() -> Problem {
    Problem::new(0, "this change cannot be made without disturbing the rest of the file", "edit the file as text")
}

/// Settles what JSON cannot tell apart: `null` from nothing, and `5` from `"5"` where text is expected.
fn comparable(mut document: Node) -> Node {
    fn empty_nulls(node: &mut Node) {
        match &mut node.value {
            Value::Literal(text) if text == "null" => node.value = Value::Empty,
            Value::Literal(text) => node.value = Value::unquoted(text),
            Value::List(items) => items.iter_mut().for_each(empty_nulls),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, node)| empty_nulls(node)),
            Value::Empty | Value::Text(_) => {}
        }
    }
    settle_types(&mut document);
    empty_nulls(&mut document);
    document
}

struct Editor<'a> {
    text: &'a str,
    newline: &'static str,
    style: Style,
    keeps_block_scalars: bool,
    anchors: Anchors<'a>,
}

impl<'a> Editor<'a> {
    fn document(mut self, root: Option<&'a Part<'a>>, old: &'a Node, new: &'a Node) -> String {
        let text = self.text;
        let Some(root) = root else { return text.to_owned() + &self.ended(&self.style.document(new)) };
        self.learn_style(root);
        let is_same_kind = old.is_map() == new.is_map() && has_members(old) && has_members(new);
        let (replaced, edited) = match &root.shape {
            // The comments above the first key are the file's header.
            Shape::Block(members) if is_same_kind => self.block(members, root.content, old, new),
            Shape::Flow(_) if is_same_kind => (root.start..root.end, self.inline(root, old, new, Context::Block)),
            _ => (root.start..lines::line_end(text, root.end), self.ended(&self.style.document(new))),
        };
        [&text[..replaced.start], &edited, &text[replaced.end..]].concat()
    }

    /// Takes each indentation from its first use, which is visited last.
    fn learn_style(&mut self, part: &Part) {
        let Shape::Block(members) = &part.shape else { return };
        for member in members.iter().rev() {
            self.learn_style(&member.value);
            self.style.dash_width = self.dash_width(member).unwrap_or(self.style.dash_width);
            if let (Some(_), Shape::Block(inner)) = (&member.key, &member.value.shape) {
                let column = |member: &Member| lines::column(self.text, member.start);
                let indent = column(&inner[0]).saturating_sub(column(member));
                match inner[0].key {
                    Some(_) => self.style.map_indent = indent.max(1),
                    None => self.style.list_indent = indent,
                }
            }
        }
    }

    fn dash_width(&self, item: &Member) -> Option<usize> {
        let dash = &self.text[item.start..item.value.start];
        (item.key.is_none() && dash.len() > 1 && dash.trim_end_matches(' ') == "-").then_some(dash.len())
    }

    fn plan(&self, members: &[Member], old: &'a Node, new: &'a Node) -> Vec<Fate<'a>> {
        if old.is_map() { plan::map(members, old, new, &self.anchors) } else { plan::list(old.items(), new.items()) }
    }

    fn remember(&mut self, part: &Part<'a>, value: &'a Node) {
        self.anchors.extend(part.anchor.filter(|_| value.value != Value::Empty).map(|name| (name, value)));
    }

    /// False when the alias was edited, or its anchor was edited, removed or moved below it.
    fn alias_holds(&self, name: &str, old: &Node, new: &Node) -> bool {
        self.anchors.get(name).is_some_and(|anchored| plan::still_gives(anchored, Some(old), new))
    }

    /// Puts another key at the start of a member's text.
    fn with_key(&self, mut text: String, member: &Member, key: Option<&str>, context: Context) -> String {
        if let Some(key) = key {
            text.replace_range(..member.key_end - member.start, &scalar::inline(key, context));
        }
        text
    }

    /// New lines with the file's line ends.
    fn ended(&self, lines: &str) -> String {
        lines.replace('\n', self.newline)
    }
}
