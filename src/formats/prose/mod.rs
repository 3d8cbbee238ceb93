//! Cases that are written as documents: Markdown, text and PDF. Each becomes blocks, which one outline reads.

mod assembly;
pub mod body;
mod group;
pub mod html;
pub mod label;
pub mod line;
mod markdown;
mod outline;
mod pdf;
mod pdf_layout;
mod ui_steps;

pub use markdown::front_matter;
pub use pdf::text as any_pdf_text;

use self::line::Line;
use super::draft::{Draft, plain_text};
use super::table::Row;
use super::{Unread, record, yaml};
use crate::case::Problem;

enum Block {
    Heading {
        level: u8,
        text: String,
        line: u32,
    },
    Line(Line),
    /// A line of code or data, which is never a label.
    Verbatim(Line),
    Table(Vec<Row>),
    /// A comment or a picture, which is kept under this name and says nothing to do.
    Aside {
        name: &'static str,
        text: String,
        line: u32,
    },
}

pub fn read_markdown(text: &str, stem: &str, notes: &mut Vec<Problem>) -> Result<Vec<Draft>, Unread> {
    let text = plain_text(text);
    let (mut front, mut body) = (Draft::at(1), text.as_str());
    if let Some((keys, rest)) = front_matter(&text) {
        let keys = yaml::read(keys.as_bytes()).map_err(|problem| match rest.to_lowercase().contains("step") {
            true => Unread::Invalid(problem),
            false => Unread::no_cases(&format!("in its front matter, {problem}"), &problem.fix),
        })?;
        if keys.is_map() {
            (front, body) = (record::front_matter(keys), rest);
        }
    }
    let first_line = super::line_at(&text, text.len() - body.len());
    outline::read(front, markdown::blocks(body, first_line)?, stem, notes)
}

pub fn read_text(text: &str, stem: &str, notes: &mut Vec<Problem>) -> Result<Vec<Draft>, Unread> {
    let lines = line::of_text(&plain_text(text), |at| at + 1);
    let mut blocks = Vec::with_capacity(lines.len());
    for line in lines {
        let is_rule = |c: char| line.text.len() > 2 && line.text.chars().all(|it| it == c);
        let hashes = line.text.bytes().take_while(|byte| *byte == b'#').count();
        match blocks.pop() {
            Some(Block::Line(above))
                if (is_rule('=') || is_rule('-')) && above.line + 1 == line.line && is_underlined(&above, &line) =>
            {
                blocks.push(Block::Heading { level: 1 + u8::from(is_rule('-')), text: above.text, line: above.line });
            }
            last if ['=', '-', '_', '*', '#'].into_iter().any(is_rule) => blocks.extend(last),
            last if (1..=6).contains(&hashes) && line.text[hashes..].starts_with(' ') => {
                let text = line.text[hashes..].trim().to_owned();
                blocks.extend(last.into_iter().chain([Block::Heading { level: hashes as u8, text, line: line.line }]));
            }
            last => blocks.extend(last.into_iter().chain([Block::Line(line)])),
        }
    }
    outline::read(Draft::at(1), with_title(blocks), stem, notes)
}

pub fn read_pdf(bytes: &[u8], stem: &str, notes: &mut Vec<Problem>) -> Result<Vec<Draft>, Unread> {
    outline::read(Draft::at(1), with_title(pdf_layout::blocks(pdf::runs(bytes)?)), stem, notes)
}

/// Empty for a file that cannot be read.
pub fn pdf_text(bytes: &[u8]) -> String {
    let runs = pdf::runs(bytes).unwrap_or_default();
    let lines = runs.chunk_by(|a, b| a.page == b.page && (a.baseline - b.baseline).abs() < 1.0);
    lines.flat_map(|line| line.iter().flat_map(|run| [run.text.trim(), " "]).chain(["\n"])).collect()
}

/// A rule between two cases also has a line above it, but is not made to measure.
fn is_underlined(above: &Line, rule: &Line) -> bool {
    let stands_alone = above.line == 1 || above.join == line::Join::Apart;
    above.marker.is_none()
        && !above.text.contains(": ")
        && (stands_alone || above.text.chars().count() == rule.text.len())
}

/// Where there is no markup for it, a first line that is nothing else is the title.
fn with_title(mut blocks: Vec<Block>) -> Vec<Block> {
    let is_label = |line: &Line| label::Label::of(&line.text).is_some_and(|it| it.meaning.is_some());
    let is_bare_step = |at: usize| matches!(blocks.get(at), Some(Block::Line(it)) if it.marker.is_none() && it.join != line::Join::Apart && line::is_instruction(&it.text));
    let at = blocks.iter().position(|block| !matches!(block, Block::Line(line) if is_label(line))).unwrap_or(0);
    let may_be_title =
        blocks[..at].iter().all(|it| matches!(it, Block::Line(line) if line.text.starts_with("platforms")));
    if let Some(Block::Line(first)) =
        blocks.get(at).filter(|_| may_be_title && !(is_bare_step(at) && is_bare_step(at + 1)))
        && first.marker.is_none()
        && label::step_title(&first.text).is_none()
    {
        blocks[at] = Block::Heading { level: 1, text: first.text.clone(), line: first.line };
    }
    blocks
}
