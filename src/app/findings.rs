//! Findings: what rules and scripts' checks found, followed from run to run.

use serde::Serialize;
use utoipa::ToSchema;

use super::{App, AppError, Finding, FindingChange, FindingEvent, FindingFilter, FindingState, Result, Role, User};
use crate::db::findings::{self, Sighting};
use crate::db::{Conn, runs, storable};
use crate::run::{CaseResult, Observation};

const LONGEST_REASON: usize = 500;
const LATEST_EVENTS: i64 = 100;

pub struct FindingList {
    pub findings: Vec<Finding>,
    /// How many fit the filter.
    pub total: i64,
    /// How many would with each state.
    pub counts: Vec<(FindingState, i64)>,
}

#[derive(Serialize, ToSchema)]
pub struct FindingStory {
    #[serde(flatten)]
    pub finding: Finding,
    pub state: FindingState,
    /// In the run that last saw it: the case's position, and the step's picture.
    pub position: Option<i32>,
    pub picture: Option<String>,
    /// Newest first.
    pub events: Vec<FindingEvent>,
}

impl App {
    pub fn findings(&self, filter: &FindingFilter, offset: i64, limit: i64) -> Result<FindingList> {
        let conn = &mut *self.db.conn()?;
        let mut counts = Vec::new();
        for &state in FindingState::ALL {
            counts.push((state, findings::count(conn, &FindingFilter { state: Some(state), ..filter.clone() })?));
        }
        let fitting = counts.iter().filter(|(state, _)| filter.state.is_none_or(|wanted| wanted == *state));
        let total = fitting.map(|(_, count)| count).sum();
        Ok(FindingList { findings: findings::page(conn, filter, offset, limit)?, total, counts })
    }

    pub fn finding(&self, id: i64) -> Result<FindingStory> {
        let conn = &mut *self.db.conn()?;
        let finding = stored(conn, id)?;
        let (position, picture) = findings::last_sighting(conn, &finding)?.map(|it| (it.position, it.picture)).unzip();
        Ok(FindingStory {
            state: finding.state(),
            finding,
            position,
            picture: picture.flatten(),
            events: findings::events(conn, id, LATEST_EVENTS)?,
        })
    }

    /// From the next run on, its check is a warning and no mail names it. `None` ends that.
    pub fn mute_finding(&self, user: &User, id: i64, reason: Option<&str>) -> Result<()> {
        user.require(Role::Editor)?;
        let reason = reason.map(|reason| storable(reason.trim()));
        if reason.as_ref().is_some_and(|reason| reason.is_empty() || reason.chars().count() > LONGEST_REASON) {
            return Err(AppError::BadInput(format!("Say why it is muted, in at most {LONGEST_REASON} characters.")));
        }
        self.db.transaction(|conn| {
            if stored(conn, id)?.mute_reason != reason {
                let change = if reason.is_some() { FindingChange::Muted } else { FindingChange::Unmuted };
                findings::set_mute(conn, id, reason.as_deref())?;
                findings::log(conn, id, change, (None, Some(&user.name)), reason.as_deref())?;
            }
            Ok(())
        })
    }
}

fn stored(conn: &mut Conn, id: i64) -> Result<Finding> {
    findings::by_id(conn, id)?.ok_or_else(|| AppError::NotFound(format!("There is no finding {id}.")))
}

pub(super) fn note_sightings(conn: &mut Conn, run_id: i64, position: i32, result: &CaseResult) -> Result<()> {
    let mut seen = Vec::new();
    // An earlier attempt may have seen more than its failed step tells, so a retry closes nothing.
    let may_close = result.earlier_failures.is_empty();
    for step in result.earlier_failures.iter().chain(&result.steps) {
        for observation @ Observation { key, passed, .. } in &step.observations {
            if *passed && !(may_close && is_as_whole_as_before(conn, run_id, observation)?) {
                continue;
            }
            let (key, picture, observation) = (key.clone(), step.picture.clone(), serde_json::to_value(observation)?);
            seen.push(Sighting { run_id, key, passed: *passed, observation, position, picture });
        }
    }
    if seen.is_empty() { Ok(()) } else { Ok(findings::add_sightings(conn, (run_id, position), &seen)?) }
}

/// An error page, or a page that waits for its data, may just not show a fault, unless it showed it in that state.
fn is_as_whole_as_before(conn: &mut Conn, run: i64, observation: &Observation) -> Result<bool> {
    if observation.caveats.is_empty() {
        return Ok(true);
    }
    let environment = environment_of(conn, run)?;
    let Some(finding) = findings::by_key(conn, &observation.key, &environment)? else { return Ok(false) };
    let Some(sighting) = findings::last_sighting(conn, &finding)? else { return Ok(false) };
    let before: Observation = serde_json::from_value(sighting.observation)?;
    Ok(observation.caveats.iter().all(|caveat| before.caveats.contains(caveat)))
}

fn environment_of(conn: &mut Conn, run: i64) -> Result<String> {
    Ok(runs::by_id(conn, run)?.and_then(|run| run.environment).unwrap_or_default())
}

/// Opens, closes and reopens findings by what a run that has ended saw.
pub(super) fn settle(conn: &mut Conn, run: i64) -> Result<()> {
    let environment = environment_of(conn, run)?;
    for sighting in findings::unsettled_sightings(conn, run)? {
        let known = findings::by_key(conn, &sighting.key, &environment)?;
        let (id, change) = match known {
            Some(known) if sighting.passed && known.checked_run < run && known.closed_at.is_none() => {
                findings::close(conn, known.id, run)?;
                (known.id, FindingChange::Closed)
            }
            _ if sighting.passed => continue,
            Some(known) if known.checked_run > run => (known.id, FindingChange::Seen),
            known => {
                let observation = serde_json::from_value(sighting.observation.clone())?;
                let change = match known.as_ref().map(|known| known.closed_at) {
                    None => FindingChange::Opened,
                    Some(Some(_)) => FindingChange::Reopened,
                    Some(None) => FindingChange::Seen,
                };
                (findings::see(conn, known.map(|known| known.id), &environment, &sighting, &observation)?, change)
            }
        };
        findings::settle_sighting(conn, &sighting, id, change)?;
        if change != FindingChange::Seen {
            findings::log(conn, id, change, (Some(run), None), None)?;
        }
    }
    Ok(())
}
