//! Finds the cases in a document: which headings are titles, which are sections, and which only label a part.

use super::body::Body;
use super::label::{self, Label, Title};
use super::line::{Join, Line, Marker};
use super::{Block, assembly, ui_steps};
use crate::case::Problem;
use crate::formats::Unread;
use crate::formats::draft::{self, Draft};
use crate::formats::role::{Meaning, Role, folded};
use crate::formats::table::{self, Embedded, Row};

/// The level of a title that is no heading, such as a line `Test case: Add a pot`.
const UNMARKED: u8 = 9;

/// What stands under one heading that is not a label.
#[derive(Default)]
pub(super) struct Segment {
    pub level: u8,
    pub parent: Option<usize>,
    pub heading: String,
    pub has_id: bool,
    pub is_explicit: bool,
    pub body: Body,
    /// The cases of its tables.
    pub tabled: Vec<Draft>,
}

struct Outline<'a> {
    /// The first is the document itself.
    segments: Vec<Segment>,
    current: usize,
    /// The level of the heading that opened the current part.
    part_level: Option<u8>,
    has_several_step_lists: bool,
    /// A setup or a teardown, which needs no label to be steps.
    is_frame: bool,
    notes: &'a mut Vec<Problem>,
}

pub(super) fn read(
    front: Draft,
    blocks: Vec<Block>,
    stem: &str,
    notes: &mut Vec<Problem>,
) -> Result<Vec<Draft>, Unread> {
    let lists_steps = |block: &&Block| {
        let label = match block {
            Block::Heading { text, .. } => Label::of_heading(text),
            Block::Line(line) => Label::of(&line.text).filter(|label| label.value.is_empty() && line.marker.is_none()),
            _ => None,
        };
        label.is_some_and(|label| label.role() == Some(Role::Action))
    };
    let mut outline = Outline {
        segments: vec![Segment { has_id: front.get(Role::Id).is_some(), body: Body::new(front), ..Segment::default() }],
        current: 0,
        part_level: None,
        has_several_step_lists: blocks.iter().filter(lists_steps).count() > 1,
        is_frame: matches!(stem, "setup" | "teardown"),
        notes,
    };
    for block in blocks {
        match block {
            Block::Heading { level, text, line } => outline.heading(level, &text, line),
            Block::Line(line) => outline.line(line),
            Block::Verbatim(line) if outline.body().has_steps() => outline.body().add_unlabelled(line),
            Block::Verbatim(line) => outline.body().add_unlabelled(Line { join: Join::Next, ..line }),
            Block::Table(rows) => outline.table(rows),
            Block::Aside { name, text, line } => outline.body().draft.put(Role::Other, name, &text, line),
        }
    }
    let mut cases = assembly::cases(outline.segments, outline.is_frame, outline.notes)?;
    cases.iter_mut().for_each(|case| ui_steps::name_log(case, stem));
    if cases.is_empty() {
        return Err(Unread::no_cases("it has no steps", "put a numbered list under a heading `Steps`"));
    }
    Ok(cases)
}

impl Outline<'_> {
    fn body(&mut self) -> &mut Body {
        &mut self.segments[self.current].body
    }

    fn heading(&mut self, level: u8, text: &str, line: u32) {
        let is_in_part = self.part_level.is_some_and(|part| level > part);
        let numbered = Some(Marker::split(text)).filter(|(marker, _)| marker.is_some() && is_in_part);
        let label = Label::of_heading(text).filter(|label| match label.role() {
            Some(Role::Preconditions | Role::Cleanup) if self.is_frame => false,
            Some(Role::Title | Role::Id) => label.value.is_empty() && !text.contains(char::is_numeric) && level > 1,
            Some(Role::Section | Role::StepNumber | Role::Type | Role::Project | Role::Portal) => {
                level > 1 && label.value.is_empty() && !self.has_several_step_lists
            }
            role => role.is_some(),
        });
        if let Some(title) = label::step_title(text) {
            self.leave_subheading(level);
            self.body().open_step(title, line, true);
            self.part_level = self.part_level.filter(|part| *part < level).or(Some(level));
        } else if let Some((label, role)) = label.and_then(|label| label.role().map(|role| (label, role))) {
            self.leave_subheading(level);
            self.body().open(role, label.name);
            if !label.value.is_empty() {
                self.body().add_unlabelled(Line::parse(label.value, line, Join::Next));
            }
            self.part_level = self.part_level.filter(|part| *part < level).or(Some(level));
        } else if let Some(label) =
            Label::of(text).filter(|it| it.role() == Some(Role::Id) && self.is_inside_title(level))
        {
            self.name_case(&label, line);
        } else if self.is_inside_the_only_case(level, text) {
            self.body().close();
            self.body().draft.put(Role::Other, "Headings", text, line);
        } else if !is_in_part || Title::of(text).is_explicit || !self.body().is_a_test {
            self.open_segment(level, text, line);
        } else if let Some((_, title)) =
            numbered.filter(|_| self.body().has_steps() || self.body().role() == Some(Role::Action))
        {
            self.body().open_step(title, line, true);
        } else {
            self.body().draft.put(Role::Other, "Headings", text, line);
        }
    }

    /// True while a heading of this level is below the title of a case that has no steps yet.
    fn is_inside_title(&self, level: u8) -> bool {
        let segment = &self.segments[self.current];
        self.current > 0 && level > segment.level && !segment.body.has_steps()
    }

    /// True for a heading of unknown meaning between a case's id and its steps.
    fn is_inside_the_only_case(&self, level: u8, text: &str) -> bool {
        let (segment, own) = (&self.segments[self.current], Title::of(text));
        let is_among_steps = segment.body.role() == Some(Role::Action);
        segment.is_explicit
            && self.is_inside_title(level)
            && !is_among_steps
            && !self.has_several_step_lists
            && own.id.is_none()
            && !own.is_explicit
    }

    /// `## Steps` after `## Background` belongs to the title above both.
    fn leave_subheading(&mut self, level: u8) {
        while let Segment { level: own, parent: Some(parent), has_id: false, is_explicit: false, .. } =
            self.segments[self.current]
        {
            let has_other_title = parent > 0 || self.segments[0].body.draft.get(Role::Title).is_some();
            if own < level || !has_other_title || own == level && self.has_several_step_lists {
                break;
            }
            self.current = parent;
        }
    }

    fn open_segment(&mut self, level: u8, heading: &str, line: u32) {
        let mut parent = self.current;
        while let Some(above) = self.segments[parent].parent.filter(|_| self.segments[parent].level >= level) {
            parent = above;
        }
        let (Title { id, title, is_explicit }, mut draft) = (Title::of(heading), Draft::at(line));
        draft.put(Role::Id, "ID", id.unwrap_or_default(), line);
        draft.put(Role::Title, "Title", title, line);
        let (heading, body, has_id) = (heading.to_owned(), Body::new(draft), id.is_some());
        self.segments.push(Segment {
            level,
            parent: Some(parent),
            heading,
            has_id,
            is_explicit,
            body,
            tabled: Vec::new(),
        });
        (self.current, self.part_level) = (self.segments.len() - 1, None);
    }

    fn line(&mut self, line: Line) {
        let is_outermost = line.marker.is_none() && line.indent < 2;
        let label = Label::of(&line.text).filter(|label| label.has_colon && !label.value.is_empty());
        let naming = label.filter(|label| matches!(label.role(), Some(Role::Id | Role::Title)));
        let has_steps = self.body().has_steps();
        match naming {
            // Among steps, `Name: Fern` is what to type.
            Some(label)
                if has_steps
                    && !(is_outermost && (line.join == Join::Apart || folded(label.name).starts_with("test"))) =>
            {
                self.body().add(line);
            }
            Some(label) if has_steps || self.body().role().is_none() || is_outermost => {
                if has_steps {
                    self.open_segment(UNMARKED, "", line.line);
                }
                self.name_case(&label, line.line);
            }
            None if is_outermost && self.starts_a_case(&line.text) => {
                self.open_segment(UNMARKED, &line.text, line.line)
            }
            _ => self.body().add(line),
        }
    }

    /// A line that only repeats the open case's id does not.
    fn starts_a_case(&self, text: &str) -> bool {
        let Title { id, is_explicit, .. } = Title::of(text);
        is_explicit && (id.is_none() || id != self.segments[self.current].body.draft.get(Role::Id))
    }

    /// A title that is labelled as one outranks the heading above it.
    fn name_case(&mut self, label: &Label, line: u32) {
        let (segment, value) = (&mut self.segments[self.current], label.value.trim_matches(['`', '*']));
        let (case, Title { id, title, .. }) = (&mut segment.body.draft, Title::of(value));
        if label.role() == Some(Role::Id) && (id.is_none() || title.is_empty()) {
            case.put(Role::Id, label.name, value, line);
        } else {
            if let Some(heading) =
                case.keys.remove("title").filter(|_| !title.is_empty()).filter(|it| it.inline() != title)
            {
                draft::keep(&mut case.keys, "Heading", &heading.inline(), heading.line);
            }
            case.put(Role::Id, label.name, id.unwrap_or_default(), line);
            case.put(Role::Title, label.name, title, line);
        }
        segment.has_id = case.get(Role::Id).is_some();
    }

    fn table(&mut self, rows: Vec<Row>) {
        if self.body().role() == Some(Role::Extraction) {
            return ui_steps::add_extraction(&mut self.body().draft, &rows);
        }
        // Among results, `Name | Fern` is what to find, and not a fact of the case.
        let are_results =
            matches!(self.body().role(), Some(Role::Expected | Role::Postconditions)) && !names_a_test(&rows);
        match if are_results { None } else { table::embedded(&rows, self.notes) } {
            Some(Embedded::Cases(cases)) => self.segments[self.current].tabled.extend(cases),
            Some(Embedded::Part(part)) if !(part.steps.is_empty() && self.body().role() == Some(Role::Action)) => {
                if self.body().has_steps() && part.get(Role::Id).or(part.get(Role::Title)).is_some() {
                    self.open_segment(UNMARKED, "", part.keys.line);
                }
                self.body().absorb(part);
            }
            _ => {
                for row in rows {
                    let text = format!("| {} |", row.filled().map(|(_, cell)| cell).collect::<Vec<_>>().join(" | "));
                    self.body().add_unlabelled(Line { line: row.line, indent: 4, text, ..Line::default() });
                }
            }
        }
    }
}

/// True for a table whose header or first column names steps, or a test's id or title.
fn names_a_test(rows: &[Row]) -> bool {
    let names = rows.iter().take(1).flat_map(Row::cells).chain(rows.iter().map(|row| row.cell(0)));
    names.filter_map(Meaning::of).any(|it| match it.role {
        Role::Id | Role::Title => ["test", "tc", "scenario"].iter().any(|word| it.name.contains(word)),
        role => role == Role::Action,
    })
}
