//! Keeps the cases that the project has in step with TestRail: their content, their attachments and their runs.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use super::importer::{BATCH, Course, Importer};
use super::local::{self, Change, Local};
use super::marks::{runs, set_run};
use super::{Entry, Outcome, Snapshot};
use crate::testrail::{self, Client, Fetched};

/// Of an automatic sync. TestRail tells of attachments only case by case, within a rate limit that the site shares.
const MOST_PROBED: usize = 100;

impl Importer<'_> {
    pub(super) fn sync(&self, client: &Client, most: Option<usize>, turn: usize, course: &Course<'_>) -> Result<()> {
        let is_due = |case: &u64| course.is_due(*case) && self.index.project().exists(&Snapshot::path(*case));
        let numbers = local::numbers(self.index).into_iter().filter(is_due);
        let (fetched, errand) = (client.cases(numbers, &|cases| course.to.has_read(cases))?, course.errand);
        let unconverted = |case: &Fetched| self.sort_out(case, errand, true).break_value();
        let sorted: Vec<Option<Change>> = fetched.par_iter().map(unconverted).collect();
        let (mut settled, mut changed, mut steady) = (Vec::new(), Vec::new(), Vec::new());
        for (case, change) in fetched.into_iter().zip(sorted) {
            match change {
                // It is another site's, or its own site has moved.
                Some(change) if change.entry.outcome == Outcome::Skipped || change.snapshot.is_some() => {
                    settled.push(change);
                }
                Some(change) if change.entry.outcome == Outcome::Unchanged => steady.push(case),
                _ => changed.push(case),
            }
        }
        course.to.expect(settled.len() + changed.len())?;
        self.commit_all(settled, course)?;
        let mut room = self.import(changed, most.unwrap_or(usize::MAX), course)?;
        steady.retain(|case| self.options.attachments && matches!(case, Fetched::Case(_)));
        let probed = match most {
            Some(_) => steady.chunks(MOST_PROBED).nth(turn % steady.len().div_ceil(MOST_PROBED).max(1)),
            None => Some(steady.as_slice()),
        };
        for (at, batch) in probed.unwrap_or_default().chunks(BATCH).enumerate() {
            course.to.has_read(at * BATCH);
            let lacking = self.with_new_attachments(client, batch)?;
            course.to.expect(lacking.len())?;
            room = self.import(lacking, room, course)?;
        }
        Ok(())
    }

    /// A case whose attachments are not listed is among them, so that its import tells why.
    fn with_new_attachments(&self, client: &Client, cases: &[Fetched]) -> Result<Vec<Fetched>> {
        let listed = client.attachments(&cases.iter().map(Fetched::id).collect::<Vec<_>>())?;
        let lacking = cases.par_iter().zip(listed).filter(|(case, listed)| {
            let known = Snapshot::find(self.index.project(), case.id());
            known.zip(listed.as_ref().ok()).is_none_or(|(known, listed)| known.lacks_any(listed))
        });
        Ok(lacking.map(|(case, _)| case.clone()).collect())
    }

    pub(super) fn mark_runs(&self, client: &Client, named: &[u64], course: &Course<'_>) -> Result<()> {
        let site = course.errand.site;
        let find = |case: u64| {
            let snapshot = Snapshot::find(self.index.project(), case);
            if snapshot.as_ref().is_some_and(|it| it.is_from_another(site)) {
                return None;
            }
            Some(((case, Local::find(self.index, case).ok()??), snapshot.map(|it| it.source.project_id)))
        };
        let (cases, projects): (Vec<(u64, Local)>, HashSet<Option<u64>>) =
            local::numbers(self.index).into_par_iter().filter_map(find).unzip();
        let known: BTreeMap<u64, String> = cases.iter().flat_map(|(_, local)| runs(&local.document)).collect();
        let mut labels = BTreeMap::new();
        for run in named {
            labels.insert(*run, client.run(*run)?.label());
        }
        if named.is_empty() {
            for project in projects.into_iter().flatten() {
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
}
