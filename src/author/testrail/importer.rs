//! Carries out an import, a batch of cases at a time. The command line and the server both use it.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::local::{self, Change, Local};
use super::marks::{runs, set_run};
use super::planning::RunMark;
use super::{Enricher, Entry, Options, Outcome, Selection, Snapshot, XmlCases};
use crate::project::{Index, ProjectPath, Put};
use crate::run::Library;
use crate::testrail::{self, Client, Fetched};

const BATCH: usize = 250;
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
        let (course, progress) = (Course { client, to, done }, &|cases| to.has_read(cases));
        let connected = || client.context("TestRail is not set up.");
        let mut mark = None;
        let fetched = match selection {
            Selection::Within { project, suite, section } => {
                let mut cases = connected()?.cases_in(*project, *suite, *section, progress)?;
                if self.options.overwrite && section.is_none() {
                    cases.extend(connected()?.cases(self.missing_from(&cases, *suite), &|_| {})?);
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
            Selection::Changed { most } => {
                let is_imported = |case: &u64| self.index.project().exists(&Snapshot::path(*case));
                let mut cases =
                    connected()?.cases(local::numbers(self.index).into_iter().filter(is_imported), progress)?;
                let has_changed = |case: &Fetched| match self.sort_out(case, None, true) {
                    ControlFlow::Break(change) => change.entry.outcome != Outcome::Unchanged,
                    ControlFlow::Continue(_) => true,
                };
                cases = cases.into_par_iter().filter(has_changed).collect();
                to.expect(cases.iter().filter(|case| !done.contains(&format!("C{}", case.id()))).count())?;
                return self.import(cases, None, most.unwrap_or(usize::MAX), &course);
            }
            Selection::RunsOfCases(runs) => return self.mark_runs(connected()?, runs, &course),
            Selection::Xml { text, section_filter } => {
                return self.import_xml(
                    XmlCases::read(text, section_filter, client.is_some()).map_err(anyhow::Error::msg)?,
                    &course,
                );
            }
        };
        to.expect(fetched.iter().filter(|case| !done.contains(&format!("C{}", case.id()))).count())?;
        self.import(fetched, mark.as_ref(), usize::MAX, &course)
    }

    /// The cases that came from these suites and are no longer in them: moved, or deleted.
    fn missing_from(&self, cases: &[Fetched], suite: Option<u64>) -> Vec<u64> {
        let present: HashSet<u64> = cases.iter().map(Fetched::id).collect();
        let suites =
            cases.iter().filter_map(|case| if let Fetched::Case(it) = case { Some(it.suite_id) } else { None });
        let suites: HashSet<u64> = suites.chain(suite).collect();
        let is_from_them = |case: &u64| matches!(Snapshot::read(self.index.project(), *case), Ok(Some((it, _))) if suites.contains(&it.source.suite_id));
        local::numbers(self.index).into_iter().filter(|case| !present.contains(case)).filter(is_from_them).collect()
    }

    /// Rewrites at most `most` cases. One with a conflict does not count, or it would hold up the others for ever.
    pub(super) fn import(
        &self,
        mut fetched: Vec<Fetched>,
        run: RunMark<'_>,
        mut most: usize,
        course: &Course<'_>,
    ) -> Result<()> {
        fetched.retain(|case| !course.done.contains(&format!("C{}", case.id())));
        let (mut rest, size) = (fetched.as_slice(), if self.enricher.is_some() { BATCH_WITH_MODEL } else { BATCH });
        while !rest.is_empty() && most > 0 {
            let batch = rest.split_off(..size.min(most).min(rest.len())).unwrap_or_default();
            most -= self.commit(self.changes(batch, run, course)?, course)?;
        }
        let left = |case: &Fetched| {
            let title = if let Fetched::Case(source) = case { source.title.as_str() } else { "" };
            let why = "It has changed too, but an automatic sync takes only a few. Use Sync now.";
            Entry::new(&format!("C{}", case.id()), title, Outcome::Skipped).ending(Outcome::Skipped, why)
        };
        rest.chunks(BATCH).try_for_each(|rest| course.to.record(rest.iter().map(left).collect()))
    }

    fn changes(&self, batch: &[Fetched], run: RunMark<'_>, course: &Course<'_>) -> Result<Vec<Change>> {
        let (mut changes, mut pending) = (Vec::new(), Vec::new());
        for sorted in batch.par_iter().map(|case| self.sort_out(case, run, false)).collect::<Vec<_>>() {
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
        changes.par_extend(ready.into_par_iter().map(|case| self.change_of(case, run)));
        Ok(changes)
    }

    /// Snapshots come last, so that whatever a crash cuts off is done again. Gives how many cases were written.
    pub(super) fn commit(&self, mut changes: Vec<Change>, course: &Course<'_>) -> Result<usize> {
        let puts = changes.iter().filter_map(|change| {
            let ((bytes, expect), path) = change.text.as_ref().zip(change.entry.file.as_ref())?;
            Some(Put { path, bytes, expect: *expect })
        });
        let (outcomes, mut written) = (course.to.write(&puts.collect::<Vec<_>>())?, 0);
        for (change, outcome) in changes.iter_mut().filter(|change| change.text.is_some()).zip(outcomes) {
            match outcome {
                Ok(()) => {
                    self.touched.lock().extend(change.entry.file.clone());
                    written += 1;
                }
                Err(why) => {
                    change.entry.file.take_if(|_| change.entry.outcome == Outcome::Created);
                    change.entry = change.entry.clone().ending(Outcome::Error, why);
                }
            }
        }
        let mut snapshots = Vec::new();
        for change in changes.iter_mut().filter(|change| change.entry.outcome != Outcome::Error) {
            let Some((mut snapshot, expect)) = change.snapshot.take() else { continue };
            for (download, client) in change.downloads.iter().zip(course.client.into_iter().cycle()) {
                if let Err(why) = download.bring(client, &change.entry, course.to)? {
                    change.entry.remark(format!("{} was left out. {why}", download.attached.name));
                    snapshot.attachments.retain(|known| *known != download.attached);
                }
            }
            snapshots.push((Snapshot::path(snapshot.source.id), snapshot.bytes(), expect, &mut change.entry));
        }
        let puts: Vec<_> =
            snapshots.iter().map(|(path, bytes, expect, _)| Put { path, bytes, expect: *expect }).collect();
        let outcomes = self.index.project().write_all(&puts)?;
        for ((path, .., entry), outcome) in snapshots.into_iter().zip(outcomes) {
            match outcome {
                Ok(written) => self.touched.lock().extend(written.changed.then_some(path)),
                Err(error) => {
                    *entry = entry.clone().ending(Outcome::Error, format!("Its snapshot was not kept: {error}"))
                }
            }
        }
        course.to.record(changes.into_iter().map(|change| change.entry).collect())?;
        Ok(written)
    }

    fn mark_runs(&self, client: &Client, named: &[u64], course: &Course<'_>) -> Result<()> {
        let find = |case: u64| Some((case, Local::find(self.index, case).ok()??));
        let cases: Vec<(u64, Local)> = local::numbers(self.index).into_par_iter().filter_map(find).collect();
        let known: BTreeMap<u64, String> = cases.iter().flat_map(|(_, local)| runs(&local.document)).collect();
        let mut labels = BTreeMap::new();
        for run in named {
            labels.insert(*run, client.run(*run)?.label());
        }
        if named.is_empty() {
            let project_of =
                |(case, _): &(u64, Local)| Some(Snapshot::read(self.index.project(), *case).ok()??.0.source.project_id);
            for project in cases.par_iter().filter_map(project_of).collect::<HashSet<_>>() {
                labels.extend(client.open_runs(project)?.iter().map(|run| (run.id, run.label())));
            }
        }
        labels.extend(known.into_iter().filter(|(run, _)| named.is_empty() || named.contains(run)));
        let mut covers = Vec::new();
        for (run, label) in labels {
            let covered: HashSet<u64> = match client.cases_of_run(run) {
                // The run has been deleted.
                Err(testrail::Error::Refused { status: 400, .. }) => HashSet::new(),
                covered => covered?.into_iter().collect(),
            };
            covers.push((run, label, covered));
        }
        let marked = |(case, local): &(u64, Local)| {
            let mut document = local.document.clone();
            covers.iter().for_each(|(run, label, covered)| {
                set_run(&mut document, *run, covered.contains(case).then_some(label))
            });
            let labels =
                runs(&document).into_iter().map(|(_, label)| label).reduce(|all, label| format!("{all}, {label}"));
            let entry =
                Entry::new(&format!("C{case}"), document.text_at("title").unwrap_or_default(), Outcome::Updated);
            let entry = entry.ending(Outcome::Updated, format!("In {}.", labels.as_deref().unwrap_or("no run")));
            (document != local.document).then(|| local.change(&document, entry))
        };
        let changes: Vec<Change> = cases.par_iter().filter_map(marked).collect();
        course.to.expect(changes.len())?;
        self.commit_all(changes, course)
    }

    pub(super) fn commit_all(&self, changes: Vec<Change>, course: &Course<'_>) -> Result<()> {
        let mut changes = changes.into_iter().peekable();
        while changes.peek().is_some() {
            self.commit(changes.by_ref().take(BATCH).collect(), course)?;
        }
        Ok(())
    }
}
