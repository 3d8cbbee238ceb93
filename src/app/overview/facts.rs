//! The rollups, joined with the cases that the project has now.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Days, NaiveDate, Utc};

use crate::app::Result;
use crate::app::runs::{flips, section_of};
use crate::case::references;
use crate::db::{Conn, case_path, rollups};
use crate::project::Entry;
use crate::run::Outcome;

pub const LONGEST_PERIOD: u32 = 365;

pub struct Facts {
    pub at: DateTime<Utc>,
    pub today: NaiveDate,
    pub cases: Vec<CaseFacts>,
    pub series: Vec<Series>,
    /// Texts are numbered, so that a pass over all cases compares and hashes none.
    pub projects: Names,
    pub sections: Names,
    pub references: Names,
}

pub struct CaseFacts {
    pub entry: Arc<Entry>,
    pub project: usize,
    pub section: usize,
    pub references: Box<[usize]>,
    pub history: History,
}

/// A case's examples and environments together: the worst of its latest run, and the flakiest of its histories.
#[derive(Default)]
pub struct History {
    last_run: i64,
    pub verdict: Option<Outcome>,
    pub duration_ms: i64,
    pub recent: String,
    pub flips: usize,
}

/// The results of one section of one project.
pub struct Series {
    pub project: usize,
    pub section: usize,
    /// Days before today, passed and total.
    pub days: Vec<(usize, u32, u32)>,
}

#[derive(Default)]
pub struct Names {
    pub all: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    fn number(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.all.len());
            self.all.push(name.to_owned());
            self.all.len() - 1
        })
    }
}

impl History {
    fn add(&mut self, stats: &rollups::CaseStats) {
        let verdict = stats.verdict.parse().unwrap_or(Outcome::Inconclusive);
        if stats.last_run > self.last_run {
            (self.last_run, self.verdict, self.duration_ms) = (stats.last_run, Some(verdict), stats.duration_ms);
        } else if stats.last_run == self.last_run {
            self.verdict = self.verdict.map(|known| known.worst(verdict));
            self.duration_ms = self.duration_ms.max(stats.duration_ms);
        }
        if flips(&stats.recent) > self.flips {
            (self.flips, self.recent) = (flips(&stats.recent), stats.recent.clone());
        }
    }
}

impl Facts {
    pub fn read(conn: &mut Conn, entries: Vec<Arc<Entry>>, today: NaiveDate) -> Result<Self> {
        let at = Utc::now();
        let [mut projects, mut sections, mut named] = [(); 3].map(|()| Names::default());
        let stats = rollups::of_all_cases(conn)?;
        let mut histories: HashMap<String, History> = HashMap::with_capacity(stats.len());
        stats.iter().for_each(|stats| histories.entry(case_path(&stats.file, &stats.member)).or_default().add(stats));
        let case = |entry: Arc<Entry>| {
            let mut references: Vec<usize> =
                entry.reference.iter().flat_map(|text| references::split(text)).map(|it| named.number(it)).collect();
            references.sort_unstable();
            references.dedup();
            CaseFacts {
                project: projects.number(entry.project.as_deref().unwrap_or_default()),
                section: sections.number(section_of(&entry)),
                references: references.into(),
                history: histories.remove(entry.path.as_str()).unwrap_or_default(),
                entry,
            }
        };
        let cases = entries.into_iter().filter(|entry| entry.is_case).map(case).collect();

        let mut days: HashMap<(usize, usize), Vec<_>> = HashMap::new();
        for row in rollups::days_since(conn, today - Days::new(LONGEST_PERIOD.into()))? {
            let place = (projects.number(&row.project), sections.number(&row.section));
            let age = (today - row.day).num_days().max(0) as usize;
            days.entry(place).or_default().push((age, row.passed as u32, row.total as u32));
        }
        let series = days.into_iter().map(|((project, section), days)| Series { project, section, days }).collect();
        Ok(Self { at, today, cases, series, projects, sections, references: named })
    }
}
