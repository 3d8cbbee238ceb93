//! The Overview page and its charts.

use std::sync::Arc;

use actix_web::web;
use askama::Template;

use super::reply::{Reply, html};
use super::runs::{jira, stripes, with_query};
use super::show::{Jira, ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::{Coverage, Day, Overview, OverviewFilter, Rate, RunFilter, RunState, RunSummary};

const PERIODS: [u32; 4] = [7, 30, 90, 365];
const RUNS_SHOWN: i64 = 5;
const LONG_LISTS: usize = 100;

#[derive(Template)]
#[template(path = "overview/page.html")]
struct OverviewPage {
    visit: Visit,
    overview: Arc<Overview>,
    filter: OverviewFilter,
    runs: Vec<RunSummary>,
    /// The reader's manual runs that are still open.
    to_walk: Vec<RunSummary>,
    jira: Jira,
}

/// A day with results, placed in a chart that is 100 wide and 100 high.
struct Point {
    x: f32,
    y: f32,
    day: Day,
}

impl OverviewPage {
    fn link(&self, filter: OverviewFilter) -> String {
        with_query(self.visit.urls().to("/overview"), filter)
    }

    fn period_link(&self, days: &u32) -> String {
        self.link(OverviewFilter { days: Some(*days), ..self.filter.clone() })
    }

    fn narrowed_link(&self, by: &str, name: &str) -> String {
        let (name, filter) = (Some(name.to_owned()), self.filter.clone());
        self.link(match by {
            "project" => OverviewFilter { project: name, ..filter },
            "reference" => OverviewFilter { reference: name, ..filter },
            _ => OverviewFilter { section: name, ..filter },
        })
    }

    fn whole_link(&self) -> String {
        self.link(OverviewFilter { days: self.filter.days, ..OverviewFilter::default() })
    }

    fn longer_link(&self) -> String {
        let limit = self.filter.limit.map_or(LONG_LISTS, |limit| limit.saturating_mul(5));
        self.link(OverviewFilter { limit: Some(limit), ..self.filter.clone() })
    }

    /// What the page is narrowed to.
    fn subject(&self) -> Option<String> {
        let named = [(&self.filter.project, "project"), (&self.filter.section, "section")];
        let names = named.into_iter().filter_map(|(name, what)| Some(name_or_none(name.as_ref()?, what)));
        names.reduce(|project, section| format!("{project} / {section}"))
    }

    fn has_history(&self) -> bool {
        self.subject().is_some() || !self.runs.is_empty() || self.overview.never_run.total < self.overview.cases
    }
}

impl Rate {
    fn points(&self) -> Vec<Point> {
        let place = |(at, day): (usize, &Day)| Point {
            x: (at as f32 + 0.5) * 100.0 / self.days.len() as f32,
            y: 100.0 - day.passed as f32 * 100.0 / day.total as f32,
            day: *day,
        };
        self.days.iter().enumerate().filter(|(_, day)| day.total > 0).map(place).collect()
    }

    /// The path through the points. A lone point is a line of no length, which shows as a dot.
    fn line(&self) -> String {
        let points: Vec<String> = self.points().iter().map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
        format!("M{}h0", points.join("L"))
    }

    /// Where the axis names a day, and how.
    fn ticks(&self) -> Vec<(f32, String)> {
        let count = self.days.len();
        let named = self.days.iter().enumerate().rev().step_by(count.div_ceil(7));
        named
            .map(|(at, day)| ((at as f32 + 0.5) * 100.0 / count as f32, day.day.format("%-d %b").to_string()))
            .collect()
    }
}

impl Coverage {
    fn cases(&self) -> usize {
        self.passed + self.failing + self.never_run
    }
}

/// Rounded down, so that 100% means every one.
fn percent(passed: &u32, total: &u32) -> String {
    let permille = (u64::from(*passed) * 1000).checked_div(u64::from(*total));
    permille.map_or("–".to_owned(), |permille| format!("{}%", permille as f32 / 10.0))
}

fn name_or_none(name: &str, what: &str) -> String {
    if name.is_empty() { format!("No {what}") } else { name.to_owned() }
}

pub async fn show(visit: Visit, filter: web::Query<OverviewFilter>) -> Reply {
    let (own, filter) = (visit.clone(), filter.into_inner());
    let page = visit.call(move |app, user| {
        let open = RunFilter { state: Some(RunState::Open), user: Some(user.name.clone()), ..RunFilter::default() };
        let mut to_walk = app.runs(&open, 50)?;
        to_walk.retain(|run| run.assignee.as_ref() == Some(&user.name));
        let (overview, runs) = (app.overview(&filter)?, app.runs(&RunFilter::default(), RUNS_SHOWN)?);
        Ok(OverviewPage { visit: own, overview, filter, runs, to_walk, jira: jira(app) })
    });
    html(&page.await?)
}
