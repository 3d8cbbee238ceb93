//! The overview of a period, for all cases or for a project or section.

use std::cmp::Reverse;

use chrono::{DateTime, Days, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::facts::{CaseFacts, Facts, LONGEST_PERIOD, Names, Series};
use crate::app::runs::FLIPS_OF_A_FLAKY_CASE;
use crate::project::ProjectPath;
use crate::run::Outcome;

const LONGEST_LIST: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, IntoParams)]
pub struct OverviewFilter {
    /// The period of the pass rates: 30 days unless given, and at most 365.
    pub days: Option<u32>,
    /// Empty for the cases that have none.
    pub project: Option<String>,
    pub section: Option<String>,
    /// Narrows the coverage to references that hold this text.
    pub reference: Option<String>,
    /// The rows of each list: 8 unless given.
    pub limit: Option<usize>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Overview {
    /// When the figures were read.
    pub at: DateTime<Utc>,
    pub cases: usize,
    /// Those whose latest result is failed, blocked or inconclusive.
    pub failing: usize,
    pub without_reference: usize,
    pub whole: Rate,
    /// The lowest pass rate first.
    pub projects: Listing<Rate>,
    pub sections: Listing<Rate>,
    pub flakiest: Listing<CaseFigure>,
    pub slowest: Listing<CaseFigure>,
    pub never_run: Listing<CaseFigure>,
    /// The most failing first.
    pub coverage: Listing<Coverage>,
    /// The cases that name exactly the filter's `reference`.
    pub covering: Listing<CaseFigure>,
}

/// The first rows of a list.
#[derive(Clone, Serialize, ToSchema)]
pub struct Listing<T> {
    pub total: usize,
    pub rows: Vec<T>,
}

/// Of the results in the period. Skipped ones do not count.
#[derive(Clone, Serialize, ToSchema)]
pub struct Rate {
    pub name: String,
    pub passed: u32,
    pub total: u32,
    /// Each day of the period in UTC, oldest first.
    pub days: Vec<Day>,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Day {
    pub day: NaiveDate,
    pub passed: u32,
    pub total: u32,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct CaseFigure {
    pub file: ProjectPath,
    pub id: String,
    pub title: String,
    /// Of its latest result.
    pub verdict: Option<&'static str>,
    pub duration_ms: i64,
    /// Its latest passes and failures, oldest first, as `P` and `F`.
    pub recent: String,
    /// How often they change from one to the other.
    pub flips: usize,
}

/// The cases that name a reference, by their latest results.
#[derive(Clone, Default, Serialize, ToSchema)]
pub struct Coverage {
    pub reference: String,
    pub passed: usize,
    pub failing: usize,
    pub never_run: usize,
}

impl OverviewFilter {
    pub fn period(&self) -> u32 {
        self.days.unwrap_or(30).clamp(1, LONGEST_PERIOD)
    }

    fn rows(&self) -> usize {
        self.limit.unwrap_or(8).clamp(1, LONGEST_LIST)
    }
}

impl Overview {
    pub(super) fn of(facts: &Facts, filter: &OverviewFilter) -> Self {
        let project = filter.project.as_ref().map(|name| facts.projects.find(name));
        let section = filter.section.as_ref().map(|name| facts.sections.find(name));
        let fits = |own_project, own_section| {
            project.is_none_or(|it| it == Some(own_project)) && section.is_none_or(|it| it == Some(own_section))
        };
        let cases: Vec<&CaseFacts> = facts.cases.iter().filter(|case| fits(case.project, case.section)).collect();
        let series: Vec<&Series> = facts.series.iter().filter(|it| fits(it.project, it.section)).collect();
        let ranked = |rank: &dyn Fn(&CaseFacts) -> Option<i64>| {
            let ranks = cases.iter().enumerate().filter_map(|(at, case)| Some((Reverse(rank(case)?), at)));
            Listing::first(ranks.collect(), filter.rows(), |(_, at)| CaseFigure::of(cases[at]))
        };
        let wanted = filter.reference.as_deref().map(str::trim);
        let wanted =
            wanted.and_then(|name| facts.references.find(name).or(facts.references.find(&name.to_uppercase())));
        let is_failing = |case: &CaseFacts| case.history.verdict.is_some_and(|verdict| !verdict.is_pass());
        Self {
            at: facts.at,
            cases: cases.len(),
            failing: cases.iter().filter(|case| is_failing(case)).count(),
            without_reference: cases.iter().filter(|case| case.references.is_empty()).count(),
            whole: Rate::of("", &series, facts.today, filter.period()),
            projects: rates(&facts.projects, &series, |it| it.project, facts.today, filter),
            sections: rates(&facts.sections, &series, |it| it.section, facts.today, filter),
            flakiest: ranked(&|it| (it.history.flips >= FLIPS_OF_A_FLAKY_CASE).then_some(it.history.flips as i64)),
            slowest: ranked(&|it| Some(it.history.duration_ms).filter(|ms| *ms > 0)),
            never_run: ranked(&|it| it.history.verdict.is_none().then_some(0)),
            coverage: coverage(&facts.references, &cases, filter),
            covering: ranked(&|it| it.references.contains(&wanted?).then(|| is_failing(it).into())),
        }
    }
}

impl<T> Listing<T> {
    /// Only the rows that are shown are sorted and built.
    fn first<Rank: Ord>(mut ranks: Vec<Rank>, limit: usize, row: impl Fn(Rank) -> T) -> Self {
        let total = ranks.len();
        if total > limit {
            ranks.select_nth_unstable(limit);
            ranks.truncate(limit);
        }
        ranks.sort_unstable();
        Self { total, rows: ranks.into_iter().map(row).collect() }
    }
}

impl Rate {
    fn of(name: &str, series: &[&Series], today: NaiveDate, period: u32) -> Self {
        let empty = |age: u32| Day { day: today - Days::new(age.into()), passed: 0, total: 0 };
        let mut days: Vec<Day> = (0..period).map(empty).collect();
        for (age, passed, total) in series.iter().flat_map(|series| &series.days) {
            if let Some(day) = days.get_mut(*age) {
                (day.passed, day.total) = (day.passed + passed, day.total + total);
            }
        }
        days.reverse();
        let (passed, total) = days.iter().fold((0, 0), |sum, day| (sum.0 + day.passed, sum.1 + day.total));
        Self { name: name.to_owned(), passed, total, days }
    }
}

impl CaseFigure {
    fn of(CaseFacts { entry, history, .. }: &CaseFacts) -> Self {
        Self {
            file: entry.path.clone(),
            id: entry.id.to_string(),
            title: entry.title.to_string(),
            verdict: history.verdict.map(Outcome::as_str),
            duration_ms: history.duration_ms,
            recent: history.recent.clone(),
            flips: history.flips,
        }
    }
}

fn rates(
    names: &Names,
    series: &[&Series],
    number: fn(&Series) -> usize,
    today: NaiveDate,
    filter: &OverviewFilter,
) -> Listing<Rate> {
    let mut named: Vec<Vec<&Series>> = vec![Vec::new(); names.all.len()];
    series.iter().for_each(|series| named[number(series)].push(series));
    let rank = |(at, series): (usize, &Vec<&Series>)| {
        let days = series.iter().flat_map(|series| &series.days).filter(|day| day.0 < filter.period() as usize);
        let (passed, total) = days.fold((0, 0), |sum, day| (sum.0 + u64::from(day.1), sum.1 + u64::from(day.2)));
        Some(((passed << 20).checked_div(total)?, &names.all[at], at))
    };
    let ranks = named.iter().enumerate().filter_map(rank).collect();
    Listing::first(ranks, filter.rows(), |(_, name, at)| Rate::of(name, &named[at], today, filter.period()))
}

fn coverage(names: &Names, cases: &[&CaseFacts], filter: &OverviewFilter) -> Listing<Coverage> {
    let mut all = vec![Coverage::default(); names.all.len()];
    for case in cases {
        for covered in &case.references {
            match case.history.verdict.map(Outcome::is_pass) {
                Some(true) => all[*covered].passed += 1,
                Some(false) => all[*covered].failing += 1,
                None => all[*covered].never_run += 1,
            }
        }
    }
    let wanted = filter.reference.as_deref().unwrap_or_default().trim().to_lowercase();
    let ranks = (all.iter().zip(&names.all).enumerate())
        .filter(|(_, (it, _))| it.passed + it.failing + it.never_run > 0)
        .filter(|(_, (_, name))| wanted.is_empty() || name.to_lowercase().contains(&wanted))
        .map(|(at, (it, name))| (Reverse((it.failing, it.never_run)), name, at));
    Listing::first(ranks.collect(), filter.rows(), |(_, name, at)| Coverage { reference: name.clone(), ..all[at] })
}
