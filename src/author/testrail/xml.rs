//! An XML export. With a connection it only names TestRail's cases; without one, or from Casebook, it holds them.

use anyhow::Result;

use super::importer::{Course, Importer};
use super::local::Change;
use super::{Entry, Outcome};
use crate::author::{Existing, Fate, ImportPlan, Incoming, Names};
use crate::formats::testrail::linked_number;
use crate::formats::{Format, Found, slug, yaml};
use crate::project::{Expect, ProjectError, ProjectPath};

/// Deeper sections share a folder, so that no path grows too long.
const DEEPEST: usize = 12;
const LONGEST_NAME: usize = 64;
const STEM: &str = "case";

pub struct XmlCases {
    /// Their content comes from TestRail.
    pub named: Vec<u64>,
    pub held: Vec<Found>,
}

pub fn folder_of(top: &ProjectPath, section: &[impl AsRef<str>]) -> Result<ProjectPath, ProjectError> {
    section.iter().take(DEEPEST).try_fold(top.clone(), |folder, name| {
        let name = slug(name.as_ref());
        let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let is_usable = !name.is_empty() && !ProjectPath::parse(name)?.is_excluded();
        if is_usable { folder.join(name) } else { folder.join(format!("section-{name}").trim_end_matches('-')) }
    })
}

impl XmlCases {
    /// `section_filter` keeps the cases whose section has that text, in any letter case.
    pub fn read(text: &str, section_filter: &str, is_connected: bool) -> Result<Self, String> {
        let read = Format::Xml.read(text.as_bytes(), STEM).map_err(|unread| unread.into_problem().in_file("XML"))?;
        let (mut cases, filter) = (Self { named: Vec::new(), held: Vec::new() }, section_filter.trim().to_lowercase());
        let is_wanted =
            |case: &Found| case.document.text_at("section").unwrap_or_default().to_lowercase().contains(&filter);
        for case in read.cases.into_iter().filter(is_wanted) {
            match case.document.text_at("id").and_then(linked_number).filter(|_| is_connected && case.origin.is_none())
            {
                Some(number) => cases.named.push(number),
                None => cases.held.push(case),
            }
        }
        cases.named.sort_unstable();
        cases.named.dedup();
        if cases.total() == 0 {
            Err(format!("No case of the XML is in a section “{section_filter}”."))
        } else {
            Ok(cases)
        }
    }

    pub fn total(&self) -> usize {
        self.named.len() + self.held.len()
    }
}

impl Importer<'_> {
    pub(super) fn import_xml(&self, XmlCases { named, held }: XmlCases, course: &Course<'_>) -> Result<()> {
        let existing = if self.options.overwrite { Existing::Replace } else { Existing::Keep };
        let (mut plan, mut names) =
            (ImportPlan::new(self.index, &self.options.folder, existing), Names::new(self.index.project()));
        let mut changes = Vec::with_capacity(held.len());
        for found in &held {
            let mut case = plan.place(found, "XML", STEM)?;
            if case.outcome == Fate::New && found.origin.is_none() {
                let section: Vec<&str> =
                    case.document.text_at("section").iter().flat_map(|it| it.split(" > ")).collect();
                case.file = Some(names.free(&folder_of(&self.options.folder, &section)?, &case.id)?);
            }
            // An id may come twice in a file, so only what is there already counts as done.
            if case.outcome == Fate::New || !course.done.contains(&case.id) {
                changes.push(self.change_from(case));
            }
        }
        course.to.expect(changes.len() + named.iter().filter(|case| course.is_due(**case)).count())?;
        self.commit_all(changes, course)?;
        match course.client {
            Some(client) => {
                self.import(client.cases(named, &|cases| course.to.has_read(cases))?, usize::MAX, course).map(drop)
            }
            None => Ok(()),
        }
    }

    fn change_from(&self, case: Incoming) -> Change {
        let mut entry = Entry { file: case.file, ..Entry::new(&case.id, &case.title, Outcome::Unchanged) };
        entry.remark(case.remark.unwrap_or_default());
        let written = || yaml::write(&case.document).into_bytes();
        let (outcome, text) = match (case.outcome, entry.file.as_ref().zip(case.replaces)) {
            (Fate::Invalid, _) => (Outcome::Error, None),
            (Fate::Unchanged, _) => (Outcome::Unchanged, None),
            (Fate::Conflict, _) => {
                entry.remark("The project has a different case with this id. Overwrite replaces it.");
                (Outcome::Skipped, None)
            }
            (_, None) => (Outcome::Created, Some((written(), Expect::New))),
            (_, Some((path, revision))) => {
                let edited =
                    self.index.project().read(path).ok().and_then(|bytes| yaml::edit(&bytes, &case.document).ok());
                (Outcome::Updated, Some((edited.unwrap_or_else(written), Expect::Revision(revision))))
            }
        };
        Change { text, ..Entry { outcome, ..entry }.into() }
    }
}
