//! Finding cases: the list, its filters and what they offer.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{App, Result};
use crate::db::run_cases::{self, LastVerdict};
use crate::db::runs;
use crate::db::testrail::{self, Score};
use crate::project::{Config, Entry, Environment, Facets, ProjectPath, Query, Sort};
use crate::run::Outcome;

const RUNS_TO_FILTER_BY: i64 = 20;

/// What narrows and orders a list. An empty text does not narrow it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::IntoParams)]
#[serde(default)]
pub struct ListFilter {
    pub q: String,
    /// Search the steps' text too.
    pub steps: bool,
    #[param(value_type = String)]
    pub folder: ProjectPath,
    pub portal: String,
    pub project: String,
    pub section: String,
    pub priority: String,
    pub tag: String,
    pub run: Option<i64>,
    pub broken: bool,
    /// `id`, `title`, `priority` or `modified`, with `-` in front to reverse it. By file otherwise.
    pub sort: String,
}

pub struct Row {
    pub entry: Arc<Entry>,
    pub verdict: Option<Outcome>,
    /// The verdict is that of an earlier version.
    pub is_edited_since: bool,
    pub has_duplicate_id: bool,
    /// What it needs and no environment has, such as `a database`.
    pub lacks: Option<&'static str>,
    /// Of its last validation against TestRail.
    pub score: Option<Score>,
}

pub struct ListPage {
    pub total: usize,
    pub rows: Vec<Row>,
}

/// What filters and inputs can offer.
pub struct Choices {
    pub facets: Facets,
    /// The latest runs, by number and title.
    pub runs: Vec<(i64, String)>,
}

impl ListFilter {
    /// True when anything but the search text and the order is set.
    pub fn is_narrowed(&self) -> bool {
        *self != Self { q: self.q.clone(), steps: self.steps, sort: self.sort.clone(), ..Self::default() }
    }
}

impl App {
    pub fn list(&self, filter: &ListFilter, offset: usize, limit: usize) -> Result<ListPage> {
        let page = self.index.search(&self.query(filter)?, offset, limit);
        let files: Vec<&str> = page.entries.iter().map(|entry| entry.path.as_str()).collect();
        let members = page.entries.iter().filter(|entry| entry.path.member().is_some());
        let members: Vec<_> = members.filter_map(|entry| entry.path.as_str().rsplit_once('#')).collect();
        let mut conn = self.db.conn()?;
        let mut verdicts = run_cases::last_verdicts(&mut conn, &files)?;
        verdicts.extend(run_cases::last_member_verdicts(&mut conn, &members)?);
        let scores: HashMap<String, Score> = testrail::scores_of(&mut conn, &files)?.into_iter().collect();
        drop(conn);
        let verdicts: HashMap<&str, &LastVerdict> = verdicts.iter().map(|last| (last.file.as_str(), last)).collect();
        let config = LazyCell::new(|| self.config().unwrap_or_default());
        let row = |entry: Arc<Entry>| Row {
            lacks: lack_of(&entry, |holds| config.has_environment(holds)),
            verdict: verdicts.get(entry.path.as_str()).and_then(|last| last.verdict.as_ref()?.parse().ok()),
            is_edited_since: verdicts
                .get(entry.path.as_str())
                .is_some_and(|last| last.version_that_ran.is_some_and(|ran| ran < last.version)),
            score: scores.get(entry.path.as_str()).copied(),
            has_duplicate_id: self.index.has_duplicate_id(&entry),
            entry,
        };
        Ok(ListPage { total: page.total, rows: page.entries.into_iter().map(row).collect() })
    }

    /// Every match, however many.
    pub fn matching(&self, filter: &ListFilter) -> Result<Vec<ProjectPath>> {
        Ok(self.index.matching(&self.query(filter)?))
    }

    /// The part of a selection that the filter shows. Bulk actions never reach what is off screen.
    pub fn still_shown(&self, filter: &ListFilter, selected: Vec<ProjectPath>) -> Result<Vec<ProjectPath>> {
        let selected: HashSet<ProjectPath> = selected.into_iter().collect();
        Ok(self.matching(filter)?.into_iter().filter(|path| selected.contains(path)).collect())
    }

    pub fn case_count(&self) -> usize {
        self.index.len()
    }

    pub fn facets(&self) -> Facets {
        self.index.facets()
    }

    pub fn choices(&self) -> Result<Choices> {
        let runs = runs::matching(&mut *self.db.conn()?, &runs::RunFilter::default(), RUNS_TO_FILTER_BY)?;
        Ok(Choices { facets: self.facets(), runs: runs.into_iter().map(|run| (run.id, run.title)).collect() })
    }

    pub fn config(&self) -> Result<Config> {
        Ok(self.project.config()?)
    }

    fn query(&self, filter: &ListFilter) -> Result<Query> {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let only = match filter.run {
            Some(run) => Some(
                run_cases::present_files(&mut *self.db.conn()?, run)?
                    .iter()
                    .filter_map(|file| file.parse().ok())
                    .collect(),
            ),
            None => None,
        };
        Ok(Query {
            text: filter.q.clone(),
            in_steps: filter.steps,
            folder: Some(filter.folder.clone()).filter(|folder| !folder.is_root()),
            kind: None,
            portal: given(&filter.portal),
            project: given(&filter.project),
            section: given(&filter.section),
            priority: given(&filter.priority),
            tag: given(&filter.tag),
            only,
            broken_only: filter.broken,
            sort: match filter.sort.trim_start_matches('-') {
                "id" => Sort::Id,
                "title" => Sort::Title,
                "priority" => Sort::Priority,
                "modified" => Sort::Modified,
                _ => Sort::File,
            },
            descending: filter.sort.starts_with('-'),
        })
    }
}

fn lack_of(entry: &Entry, is_offered: impl Fn(fn(&Environment) -> bool) -> bool) -> Option<&'static str> {
    if entry.needs_emulator && !is_offered(|it| !it.emulators.is_empty()) {
        Some("an emulator")
    } else if entry.needs_device && !is_offered(|it| it.has_acs() || !it.emulators.is_empty()) {
        Some("an ACS")
    } else {
        (entry.needs_database && !is_offered(|it| !it.databases.is_empty())).then_some("a database")
    }
}
