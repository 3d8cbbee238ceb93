//! Markdown to blocks. Emphasis and code stay as they were written, since they mark a step's labels.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::line::{Join, Line, Marker, without_box};
use super::{Block, html};
use crate::case::Problem;
use crate::formats::table::Row;
use crate::formats::{DEEPEST, Lines};

/// The YAML at the top, with its opening `---`, and the rest.
pub fn front_matter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let mut end = lines.next().filter(|first| first.trim_end() == "---")?.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

pub(super) fn blocks(source: &str, first_line: u32) -> Result<Vec<Block>, Problem> {
    let mut reader = Reader { source, ..Reader::default() };
    let mut lines = Lines::new(source, first_line);
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        let line = lines.at(range.start);
        reader.take(event, range, line);
        if reader.lists.len() > DEEPEST {
            return Err(Problem::new(line, format!("lists nest more than {DEEPEST} deep"), "flatten them"));
        }
    }
    Ok(reader.blocks)
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    /// The line, heading or cell being gathered, and the line that it starts on.
    text: String,
    line: u32,
    join: Join,
    /// For each open list, the number of its next item if it counts them.
    lists: Vec<Option<u64>>,
    /// Of the item whose first line is still to come.
    marker: Option<Marker>,
    table: Option<Vec<Row>>,
    /// Where the last cell ended in the source.
    cell_end: usize,
    is_heading: bool,
    open_pictures: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>, line: u32) {
        let written = &self.source[range.clone()];
        if self.text.is_empty() {
            self.line = line;
        }
        match event {
            Event::Start(Tag::Image { .. }) => {
                self.open_pictures += 1;
                self.blocks.push(Block::Aside { name: "Pictures", text: written.to_owned(), line });
            }
            Event::End(TagEnd::Image) => self.open_pictures -= 1,
            _ if self.open_pictures > 0 => {}
            Event::Text(text) | Event::Html(text) => self.text += &text,
            Event::Code(code) => self.text.extend(["`", &code, "`"]),
            Event::InlineHtml(tag) if tag.starts_with("<!--") => self.comment(&tag, line),
            Event::InlineHtml(tag) if html::to_text(&tag) == "\n" => self.break_line(Join::Next),
            Event::InlineHtml(tag) => self.text += &tag,
            Event::SoftBreak => self.break_line(Join::Wrapped),
            Event::HardBreak => self.break_line(Join::Next),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.text += &written[..1],
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.text += &written[..2],
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { .. }) => self.text.push('['),
            Event::End(TagEnd::Link) if written.starts_with('[') => {
                self.text += written.rfind("](").map_or("]", |at| &written[at..]);
            }
            Event::Start(tag) => self.open(&tag, line),
            Event::End(tag) => self.close(tag, range),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag, line: u32) {
        self.end_line(Join::Apart);
        match (tag, &mut self.table) {
            (Tag::Heading { .. }, _) => self.is_heading = true,
            (Tag::List(first), _) => self.lists.push(*first),
            (Tag::Item, _) => {
                let next = self.lists.last_mut().and_then(Option::as_mut);
                let number = next.map(|next| std::mem::replace(next, *next + 1));
                self.marker = Some(number.map_or(Marker::Bullet, |number| Marker::Number(number as u32)));
            }
            (Tag::Table(_), table) => *table = Some(Vec::new()),
            (Tag::TableHead | Tag::TableRow, Some(rows)) => rows.push(Row::at(line)),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>) {
        let (line, row) = (self.line, self.table.as_mut().and_then(|rows| rows.last_mut()));
        match (tag, row) {
            (TagEnd::Heading(level), _) => {
                let text = std::mem::take(&mut self.text).trim().to_owned();
                self.blocks.push(Block::Heading { level: level as u8, text, line });
                (self.is_heading, self.marker) = (false, None);
            }
            (TagEnd::TableCell, Some(row)) => {
                row.push(&std::mem::take(&mut self.text));
                self.cell_end = range.end;
            }
            // The parser drops the cells that the header has no column for.
            (TagEnd::TableRow, Some(row)) => {
                let rest = self.source.get(self.cell_end..range.end).unwrap_or_default();
                row.push(rest.trim_matches(['|', ' ', '\t', '\n']));
            }
            (TagEnd::Table, _) => self.blocks.extend(self.table.take().map(Block::Table)),
            (TagEnd::CodeBlock, _) => {
                let (code, indent) = (std::mem::take(&mut self.text), 4 * self.lists.len());
                let lines = super::line::of_text(&code, |at| line + at).into_iter();
                self.blocks.extend(lines.map(|it| Block::Verbatim(Line { indent: indent + it.indent, ..it })));
            }
            (TagEnd::HtmlBlock, _) => {
                let markup = std::mem::take(&mut self.text);
                match markup.trim_start().starts_with("<!--") {
                    true => self.comment(&markup, line),
                    false => {
                        let lines = super::line::of_text(&html::without_markup(&markup), |_| line);
                        self.blocks.extend(lines.into_iter().map(Block::Line));
                    }
                }
            }
            (TagEnd::List(_), _) => drop(self.lists.pop()),
            (TagEnd::Paragraph | TagEnd::Item, _) => self.end_line(Join::Apart),
            _ => {}
        }
    }

    fn comment(&mut self, markup: &str, line: u32) {
        let text = markup.trim().trim_start_matches("<!--").trim_end_matches("-->").to_owned();
        self.blocks.push(Block::Aside { name: "Comments", text, line });
    }

    fn break_line(&mut self, join: Join) {
        match self.table {
            Some(_) => self.text.push('\n'),
            None if self.is_heading => self.text.push(' '),
            None => self.end_line(join),
        }
    }

    /// `next` is how the line after it follows.
    fn end_line(&mut self, next: Join) {
        let (text, join) = (std::mem::take(&mut self.text), std::mem::replace(&mut self.join, next));
        if text.trim().is_empty() {
            return;
        }
        let (line, depth) = (self.line, self.lists.len());
        self.blocks.push(Block::Line(match self.marker.take() {
            None => Line { indent: 4 * depth, ..Line::parse(&text, line, join) },
            marker => Line {
                line,
                indent: 4 * depth.saturating_sub(1),
                marker,
                text: without_box(text.trim()).to_owned(),
                join,
            },
        }));
    }
}
