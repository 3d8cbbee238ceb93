//! Carries out an import, a batch of cases at a time. The command line and the server both use it.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::local::{self, Change};
use super::{Enricher, Entry, Options, Outcome, Selection, Snapshot, XmlCases};
use crate::formats::testrail::linked_number;
use crate::project::{Index, ProjectPath, Put};
use crate::run::Library;
use crate::testrail::{Client, Fetched};

pub(super) const BATCH: usize = 250;
/// A model takes seconds for each case, and progress shows only between batches.
const BATCH_WITH_MODEL: usize = 4;

/// Where an import's cases, attachments and news go. An error ends the import.
pub trait Destination {
    /// Validates and writes each case, or says why not.
    fn write(&self, cases: &[Put<'_>]) -> Result<Vec<Result<(), String>>>;
    /// The case's attachment of this name, if it has one.
    fn attached(&self, case: &Entry, name: &str) -> Result<Option<Vec<u8>>>;
    /// Keeps the file, or says why this one cannot be kept.
    fn attach(&self, case: &Entry, name: &str, bytes: &[u8]) -> Result<Result<(), String>>;
    /// While TestRail is read, how many cases have come.
    fn has_read(&self, cases: usize);
    fn expect(&self, cases: usize) -> Result<()>;
    fn record(&self, entries: Vec<Entry>) -> Result<()>;
}

pub struct Importer<'a> {
    pub(super) index: &'a Index,
    pub(super) options: &'a Options,
    pub(super) enricher: Option<Enricher>,
    /// The folder of what a model has answered.
    pub(super) cache: PathBuf,
    pub(super) touched: Mutex<Vec<ProjectPath>>,
    library: OnceLock<Library>,
}

/// What one import has beside its options.
pub(super) struct Course<'a> {
    pub client: Option<&'a Client>,
    pub to: &'a dyn Destination,
    /// The ids that an earlier start of this import has dealt with.
    pub done: &'a HashSet<String>,
    pub errand: Errand<'a>,
}

/// The part of a course that each case is held against.
#[derive(Clone, Copy)]
pub(super) struct Errand<'a> {
    /// TestRail's address.
    pub site: &'a str,
    /// The run that every case is marked with, and its label.
    pub run: Option<&'a (u64, String)>,
    /// The cases were asked for by their ids.
    pub is_named: bool,
}

impl Course<'_> {
    pub fn is_due(&self, case: u64) -> bool {
        !self.done.contains(&format!("C{case}"))
    }
}

impl<'a> Importer<'a> {
    pub fn new(index: &'a Index, options: &'a Options, enricher: Option<Enricher>, cache: PathBuf) -> Self {
        Self { index, options, enricher, cache, touched: Mutex::default(), library: OnceLock::new() }
    }

    /// The files that it has written, also if it failed.
    pub fn touched(&self) -> Vec<ProjectPath> {
        self.touched.lock().clone()
    }

    pub(super) fn library(&self) -> &Library {
        let project = self.index.project();
        self.library.get_or_init(|| {
            let environment = project.config().ok().and_then(|config| config.environment(None).ok()?.cloned());
            Library::new(project, project.procedures(), &environment.unwrap_or_default())
        })
    }

    /// Only XML can do without a client.
    pub fn run(
        &self,
        selection: &Selection,
        client: Option<&Client>,
        to: &dyn Destination,
        done: &HashSet<String>,
    ) -> Result<()> {
        let is_cut_off = |case| Snapshot::find(self.index.project(), case).is_some_and(|it| it.is_cut_off);
        let done: HashSet<String> =
            done.iter().filter(|id| !linked_number(id).is_some_and(is_cut_off)).cloned().collect();
        let site = client.map_or("", |client| client.connection().base());
        let errand = Errand { site, run: None, is_named: matches!(selection, Selection::Cases(_)) };
        let (course, progress) = (Course { client, to, done: &done, errand }, &|cases| to.has_read(cases));
        let connected = || client.context("TestRail is not set up.");
        let mut mark = None;
        let fetched = match selection {
            Selection::Within { project, suite, section } => {
                let mut cases = connected()?.cases_in(*project, *suite, *section, progress)?;
                if self.options.overwrite && section.is_none() {
                    cases.extend(connected()?.cases(self.missing_from(&cases, site, *suite), &|_| {})?);
                }
                cases
            }
            Selection::Run { id, label } => {
                let run = connected()?.run(*id)?;
                mark =
                    Some((*id, label.clone().filter(|label| !label.trim().is_empty()).unwrap_or_else(|| run.label())));
                connected()?.cases(connected()?.cases_of_run(*id)?, progress)?
            }
            Selection::Cases(ids) => connected()?.cases(ids.iter().copied(), progress)?,
            Selection::Changed { most, turn } => return self.sync(connected()?, *most, *turn, &course),
            Selection::RunsOfCases(runs) => return self.mark_runs(connected()?, runs, &course),
            Selection::Xml { text, section_filter } => {
                return self.import_xml(
                    XmlCases::read(text, section_filter, client.is_some()).map_err(anyhow::Error::msg)?,
                    &course,
                );
            }
        };
        to.expect(fetched.iter().filter(|case| course.is_due(case.id())).count())?;
        self.import(fetched, usize::MAX, &Course { errand: Errand { run: mark.as_ref(), ..errand }, ..course })
            .map(drop)
    }

    /// The cases that came from these suites and are no longer in them: moved, or deleted.
    fn missing_from(&self, cases: &[Fetched], site: &str, suite: Option<u64>) -> Vec<u64> {
        let present: HashSet<u64> = cases.iter().map(Fetched::id).collect();
        let suites =
            cases.iter().filter_map(|case| if let Fetched::Case(it) = case { Some(it.suite_id) } else { None });
        let suites: HashSet<u64> = suites.chain(suite).collect();
        let is_from_them = |case: &u64| {
            let snapshot = Snapshot::find(self.index.project(), *case);
            snapshot.is_some_and(|it| suites.contains(&it.source.suite_id) && !it.is_from_another(site))
        };
        local::numbers(self.index).into_iter().filter(|case| !present.contains(case)).filter(is_from_them).collect()
    }

    /// Changes at most `most` cases, and gives how many more it might have.
    /// One with a conflict does not count, or it would hold up the others for ever.
    pub(super) fn import(&self, mut fetched: Vec<Fetched>, mut most: usize, course: &Course<'_>) -> Result<usize> {
        fetched.retain(|case| course.is_due(case.id()));
        let (mut rest, size) = (fetched.as_slice(), if self.enricher.is_some() { BATCH_WITH_MODEL } else { BATCH });
        while !rest.is_empty() && most > 0 {
            let batch = rest.split_off(..size.min(most).min(rest.len())).unwrap_or_default();
            most -= self.commit(self.changes(batch, course)?, course)?;
        }
        let left = |case: &Fetched| {
            let title = if let Fetched::Case(source) = case { source.title.as_str() } else { "" };
            let why = "It has changed too, but an automatic sync takes only a few. Use Sync now.";
            Entry::new(&format!("C{}", case.id()), title, Outcome::Skipped).ending(Outcome::Skipped, why)
        };
        rest.chunks(BATCH).try_for_each(|rest| course.to.record(rest.iter().map(left).collect()))?;
        Ok(most)
    }

    fn changes(&self, batch: &[Fetched], course: &Course<'_>) -> Result<Vec<Change>> {
        let (mut changes, mut pending, errand) = (Vec::new(), Vec::new(), course.errand);
        for sorted in batch.par_iter().map(|case| self.sort_out(case, errand, false)).collect::<Vec<_>>() {
            match sorted {
                ControlFlow::Break(change) => changes.push(change),
                ControlFlow::Continue(case) => pending.push(case),
            }
        }
        if let Some(client) = course.client.filter(|_| self.options.attachments) {
            let ids: Vec<u64> = pending.iter().map(|case| case.snapshot.source.id).collect();
            for (case, listed) in pending.iter_mut().zip(client.attachments(&ids)?) {
                match listed {
                    Ok(listed) => self.take_attachments(client, case, listed)?,
                    Err(why) => case.entry.remark(format!("Its attachments could not be listed. {why}")),
                }
            }
        }
        let mut ready = Vec::with_capacity(pending.len());
        for mut case in pending {
            match self.enrich(&mut case) {
                true => ready.push(case),
                false => changes.push(case.entry.ending(Outcome::Skipped, "no cached conversion").into()),
            }
        }
        changes.par_extend(ready.into_par_iter().map(|case| self.change_of(case, errand)));
        Ok(changes)
    }
}
