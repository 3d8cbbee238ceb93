//! The kinds of file that hold cases, and the one way to read any of them.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::draft::{Draft, text_at};
use super::table::{Column, Mapping};
use super::{LARGEST_FILE, MOST_CASES, gherkin, prose, record, retype, table, testrail_xml, yaml};
use crate::case::credentials::in_lines;
use crate::case::{Case, Node, Problem, settle_types};

/// The largest file of a format that teams keep whole suites in.
pub const LARGEST_EXPORT: usize = 128 << 20;
const LONGEST_KEY: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Yaml,
    Markdown,
    Text,
    Csv,
    Xlsx,
    Json,
    Pdf,
    Gherkin,
    Xml,
}

pub const EXTENSIONS: [(&str, Format); 13] = [
    ("yaml", Format::Yaml),
    ("yml", Format::Yaml),
    ("md", Format::Markdown),
    ("markdown", Format::Markdown),
    ("txt", Format::Text),
    ("csv", Format::Csv),
    ("tsv", Format::Csv),
    ("xlsx", Format::Xlsx),
    ("xlsm", Format::Xlsx),
    ("json", Format::Json),
    ("pdf", Format::Pdf),
    ("feature", Format::Gherkin),
    ("xml", Format::Xml),
];

/// What one file holds.
#[derive(Debug, Default)]
pub struct CaseFile {
    pub cases: Vec<Found>,
    /// What was left out or had to be guessed.
    pub notes: Vec<Problem>,
}

#[derive(Debug, Clone, Default)]
pub struct Found {
    /// Tells the case from the others in its file, and is fit for a path: its id, unless that is odd or repeated.
    pub key: String,
    /// The case with the keys of YAML.
    pub document: Node,
    /// Faults in how the file spells this case, which the document cannot show.
    pub problems: Vec<Problem>,
    /// The file that an exported case came from.
    pub origin: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Unread {
    /// A file of some other kind, such as notes or data, and why it is taken for one.
    NoCases(Problem),
    /// A file that may well hold cases, so nothing may go on without it.
    Invalid(Problem),
}

impl From<Problem> for Unread {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem)
    }
}

impl Unread {
    pub(super) fn no_cases(why: &str, fix: &str) -> Self {
        let fix = format!("{fix}; or, if it is no test, start its name with `_` or move it into `_files/`");
        Self::NoCases(Problem::new(0, format!("this file holds no cases: {why}"), fix))
    }

    pub fn into_problem(self) -> Problem {
        let (Self::NoCases(problem) | Self::Invalid(problem)) = self;
        problem
    }
}

impl Found {
    /// Validates the case. `stem` is as for [`Case::read`].
    pub fn case(&self, stem: &str) -> Result<Case, Vec<Problem>> {
        if self.problems.is_empty() { Case::read(&self.document, stem) } else { Err(self.problems.clone()) }
    }
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|(_, format)| *format)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Yaml => "YAML",
            Self::Markdown => "Markdown",
            Self::Text => "text",
            Self::Csv => "CSV",
            Self::Xlsx => "Excel",
            Self::Json => "JSON",
            Self::Pdf => "PDF",
            Self::Gherkin => "Gherkin",
            Self::Xml => "TestRail XML",
        }
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Xlsx | Self::Pdf)
    }

    pub fn largest(self) -> usize {
        match self {
            Self::Yaml | Self::Markdown | Self::Text | Self::Gherkin => LARGEST_FILE,
            Self::Csv | Self::Xlsx | Self::Json | Self::Pdf | Self::Xml => LARGEST_EXPORT,
        }
    }

    /// Gives at least one case. `stem` is the file's name without its extension.
    pub fn read(self, bytes: &[u8], stem: &str) -> Result<CaseFile, Unread> {
        self.read_mapped(bytes, stem, &Mapping::new())
    }

    /// As [`Self::read`], with the roles that a person gave to a table's columns.
    pub fn read_mapped(self, bytes: &[u8], stem: &str, mapping: &Mapping) -> Result<CaseFile, Unread> {
        if bytes.len() > self.largest() {
            return Err(super::larger_than(self.largest()).into());
        }
        let (text, mut notes) = (|| super::text(bytes), Vec::new());
        let mut drafts = match self {
            Self::Yaml => {
                let only = Found { document: yaml::read_case(bytes)?, ..Found::default() };
                return Ok(CaseFile { cases: vec![only], notes });
            }
            Self::Markdown => prose::read_markdown(&text()?, stem, &mut notes)?,
            Self::Text if table::csv::starts_with_tabbed_header(&text()?) => {
                table::read(Self::Csv.sheets(bytes)?, mapping, &mut notes)?
            }
            Self::Text => prose::read_text(&text()?, stem, &mut notes)?,
            Self::Pdf => prose::read_pdf(bytes, stem, &mut notes)?,
            Self::Csv | Self::Xlsx => table::read(self.sheets(bytes)?, mapping, &mut notes)?,
            Self::Json => record::read_json(&text()?)?,
            Self::Gherkin => gherkin::read(&text()?)?,
            Self::Xml => testrail_xml::read(&text()?)?,
        };
        if drafts.len() > MOST_CASES {
            return Err(Problem::new(0, format!("the file holds more than {MOST_CASES} cases"), "split it").into());
        }
        if !matches!(self, Self::Json | Self::Gherkin) && !matches!(stem, "setup" | "teardown") {
            drafts.iter_mut().for_each(|case| case.act_on_title(stem));
        }
        Ok(CaseFile { cases: named(drafts, stem), notes })
    }

    /// The columns of a table, each with the role that it would be read in. Other formats have none.
    pub fn columns(self, bytes: &[u8], mapping: &Mapping) -> Vec<Column> {
        table::columns_of(&self.sheets(bytes).unwrap_or_default(), mapping)
    }

    /// Whatever can be read in the file, part of a case or not. A cell or an element starts a line.
    pub fn whole_text(self, bytes: &[u8]) -> String {
        match self {
            Self::Csv | Self::Xlsx => table::whole_text(&self.sheets(bytes).unwrap_or_default()),
            Self::Pdf => prose::pdf_text(bytes),
            Self::Xml => retype::shown(bytes).replace('<', "\n<"),
            _ => retype::shown(bytes),
        }
    }

    /// The passwords that the file labels as such where its cases may not, as in a comment. A step may repeat one bare.
    pub fn labelled_passwords(self, bytes: &[u8]) -> Vec<String> {
        match self {
            Self::Yaml if !bytes.contains(&b'#') => Vec::new(),
            Self::Yaml => in_lines(self.whole_text(bytes).lines().filter_map(|line| Some(line.split_once('#')?.1))),
            _ => in_lines(self.whole_text(bytes).lines()),
        }
    }

    fn sheets(self, bytes: &[u8]) -> Result<Vec<table::Sheet>, Problem> {
        match self {
            Self::Csv => Ok(vec![table::csv::read(&super::text(bytes)?)?]),
            Self::Xlsx => table::xlsx::read(bytes),
            _ => Ok(Vec::new()),
        }
    }
}

/// One of several cases needs an id. One made from its title stays the same when rows are added above it.
fn named(drafts: Vec<Draft>, stem: &str) -> Vec<Found> {
    let is_alone = drafts.len() == 1;
    let mut cases: Vec<Found> = drafts.into_par_iter().with_min_len(1000).map(Draft::finish).collect();
    let (mut taken, mut repeats) = (HashSet::with_capacity(cases.len()), HashMap::new());
    for (case, number) in cases.iter_mut().zip(1..) {
        let document = &mut case.document;
        settle_types(document);
        let written = document.text_at("id").map(str::trim).or(is_alone.then_some(stem));
        let from_title = || document.text_at("title").map(|title| super::slug(&title.to_lowercase()));
        let made = || from_title().filter(|slug| !slug.is_empty()).unwrap_or_else(|| format!("{stem}-{number}"));
        let (id, joiner) = written.map_or_else(|| (made(), '-'), |id| (id.to_owned(), '~'));
        let mut suffix = String::new();
        case.key = key_of(&id);
        while !taken.insert(case.key.clone()) {
            let count: &mut usize = repeats.entry(id.clone()).or_insert(1);
            *count += 1;
            suffix = format!("{joiner}{count}");
            case.key = key_of(&id) + &suffix;
        }
        let line = document.line;
        if written.is_none() {
            document.set_after(&[], "id", text_at(id.clone() + &suffix, line));
        }
        if !is_alone && document.text_at("title").is_none() {
            document.set_after(&["id"], "title", text_at(id, line));
        }
    }
    cases
}

/// An id as it stands after the `#` in a path, where it must look like neither a folder nor a file.
pub fn key_of(id: &str) -> String {
    let id = &id[..id.floor_char_boundary(LONGEST_KEY)];
    let ends_like_a_file = id.rsplit_once('.').is_some_and(|(_, end)| Format::of_extension(end).is_some());
    id.replace(|c: char| matches!(c, '/' | '\\' | '#') || c.is_control() || c == '.' && ends_like_a_file, "_")
}
