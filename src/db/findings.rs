//! Findings, what runs saw of them, and what became of them.

use chrono::{DateTime, Utc};
use diesel::dsl::now;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Integer, Text};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::schema::{finding_events, findings, sightings};
use super::{Conn, FindingChange, FindingState, containing};
use crate::run::{Mutes, Observation};

#[derive(Debug, Clone, Queryable, Selectable, Serialize, ToSchema)]
pub struct Finding {
    pub id: i64,
    pub environment: String,
    /// `rule` or `script`.
    pub checker: String,
    pub name: String,
    pub title: String,
    pub place: String,
    pub severity: String,
    /// From when it was last seen.
    pub evidence: Vec<String>,
    pub first_seen: DateTime<Utc>,
    pub last_seen: DateTime<Utc>,
    pub times_seen: i32,
    /// The run that last saw it, unless that has been removed.
    pub last_run: Option<i64>,
    #[serde(skip)]
    pub checked_run: i64,
    pub closed_at: Option<DateTime<Utc>>,
    pub mute_reason: Option<String>,
}

#[derive(Debug, Queryable, Selectable, Serialize, ToSchema)]
pub struct FindingEvent {
    pub at: DateTime<Utc>,
    pub change: FindingChange,
    #[serde(rename = "run")]
    pub run_id: Option<i64>,
    #[serde(rename = "user")]
    pub user_name: Option<String>,
    pub reason: Option<String>,
}

#[derive(Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(primary_key(run_id, key), treat_none_as_null = true)]
pub struct Sighting {
    pub run_id: i64,
    pub key: String,
    pub passed: bool,
    pub observation: serde_json::Value,
    pub position: i32,
    pub picture: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
pub struct FindingFilter {
    #[param(inline)]
    pub state: Option<FindingState>,
    /// A part of the title, the name or the place.
    pub q: Option<String>,
    pub env: Option<String>,
    /// Only those that this run saw or closed.
    pub run: Option<i64>,
}

impl Finding {
    pub fn state(&self) -> FindingState {
        match (self.closed_at, &self.mute_reason) {
            (Some(_), _) => FindingState::Closed,
            (None, Some(_)) => FindingState::Muted,
            (None, None) => FindingState::Open,
        }
    }
}

/// Keeps a failure, and a pass only if it could close something. A failure replaces a pass of the same run.
pub fn add_sightings(conn: &mut Conn, case: (i64, i32), seen: &[Sighting]) -> QueryResult<()> {
    let keys: Vec<&str> = seen.iter().map(|sighting| sighting.key.as_str()).collect();
    let open = findings::table.filter(findings::key.eq_any(keys)).filter(findings::closed_at.is_null());
    let mut open: Vec<String> = open.select(findings::key).load(conn)?;
    if !open.is_empty() {
        let of_others = seen_by_other_cases(conn, case, &open)?;
        open.retain(|key| !of_others.contains(key));
    }
    for sighting in seen.iter().filter(|sighting| !sighting.passed || open.contains(&sighting.key)) {
        let is_new =
            diesel::insert_into(sightings::table).values(sighting).on_conflict_do_nothing().execute(conn)? == 1;
        if !is_new && !sighting.passed {
            let pass = sightings::table.find((sighting.run_id, &sighting.key)).filter(sightings::passed);
            diesel::update(pass).set(sighting).execute(conn)?;
        }
    }
    Ok(())
}

/// The keys whose finding was last seen by another case, which is still as it was then. Only that case is known to
/// bring the page to the state that had the fault.
fn seen_by_other_cases(conn: &mut Conn, (run, position): (i64, i32), keys: &[String]) -> QueryResult<Vec<String>> {
    #[derive(QueryableByName)]
    struct Keyed {
        #[diesel(sql_type = Text)]
        key: String,
    }
    let query = diesel::sql_query(
        "SELECT f.key FROM run_cases own
         JOIN runs ON runs.id = own.run_id
         JOIN findings f ON f.key = ANY($3) AND f.environment = coalesce(runs.environment, '')
         JOIN sightings s ON s.run_id = f.last_run AND s.key = f.key
         JOIN run_cases other ON other.run_id = s.run_id AND other.position = s.position
         JOIN cases c ON c.id = other.case_id AND c.version = other.version AND NOT c.missing AND c.trashed_at IS NULL
         WHERE own.run_id = $1 AND own.position = $2
           AND (own.case_id, own.member) IS DISTINCT FROM (other.case_id, other.member)",
    );
    let bound = query.bind::<BigInt, _>(run).bind::<Integer, _>(position).bind::<Array<Text>, _>(keys);
    Ok(bound.load::<Keyed>(conn)?.into_iter().map(|found| found.key).collect())
}

/// Those of a run that have not taken effect.
pub fn unsettled_sightings(conn: &mut Conn, run: i64) -> QueryResult<Vec<Sighting>> {
    let unsettled = sightings::table.filter(sightings::run_id.eq(run)).filter(sightings::change.is_null());
    unsettled.order((sightings::position, sightings::key)).select(Sighting::as_select()).load(conn)
}

pub fn settle_sighting(conn: &mut Conn, sighting: &Sighting, finding: i64, change: FindingChange) -> QueryResult<()> {
    let effect = (sightings::finding_id.eq(finding), sightings::change.eq(change));
    diesel::update(sightings::table.find((sighting.run_id, &sighting.key))).set(effect).execute(conn).map(drop)
}

pub fn last_sighting(conn: &mut Conn, finding: &Finding) -> QueryResult<Option<Sighting>> {
    let of_run = sightings::table.filter(sightings::run_id.nullable().eq(finding.last_run));
    of_run.filter(sightings::finding_id.eq(finding.id)).select(Sighting::as_select()).first(conn).optional()
}

pub fn by_key(conn: &mut Conn, key: &str, environment: &str) -> QueryResult<Option<Finding>> {
    let keyed = findings::table.filter(findings::key.eq(key)).filter(findings::environment.eq(environment));
    keyed.select(Finding::as_select()).first(conn).optional()
}

pub fn by_id(conn: &mut Conn, id: i64) -> QueryResult<Option<Finding>> {
    findings::table.find(id).select(Finding::as_select()).first(conn).optional()
}

/// Files a finding, or has the `known` one open with this evidence.
pub fn see(
    conn: &mut Conn,
    known: Option<i64>,
    environment: &str,
    sighting: &Sighting,
    observation: &Observation,
) -> QueryResult<i64> {
    let latest = (
        findings::checker.eq(observation.checker.as_str()),
        findings::name.eq(&observation.name),
        findings::title.eq(&observation.title),
        findings::place.eq(&observation.place),
        findings::severity.eq(observation.severity.as_str()),
        findings::evidence.eq(&observation.evidence),
        findings::last_seen.eq(now),
        findings::last_run.eq(sighting.run_id),
        findings::checked_run.eq(sighting.run_id),
        findings::closed_at.eq(None::<DateTime<Utc>>),
    );
    let Some(id) = known else {
        let first = (findings::key.eq(&sighting.key), findings::environment.eq(environment), latest);
        return diesel::insert_into(findings::table).values(first).returning(findings::id).get_result(conn);
    };
    let again = (findings::times_seen.eq(findings::times_seen + 1), latest);
    diesel::update(findings::table.find(id)).set(again).execute(conn).map(|_| id)
}

pub fn close(conn: &mut Conn, id: i64, run: i64) -> QueryResult<()> {
    let closed = (findings::closed_at.eq(now), findings::checked_run.eq(run));
    diesel::update(findings::table.find(id)).set(closed).execute(conn).map(drop)
}

pub fn set_mute(conn: &mut Conn, id: i64, reason: Option<&str>) -> QueryResult<()> {
    diesel::update(findings::table.find(id)).set(findings::mute_reason.eq(reason)).execute(conn).map(drop)
}

pub fn mutes(conn: &mut Conn, environment: &str) -> QueryResult<Mutes> {
    let muted =
        findings::table.filter(findings::environment.eq(environment)).filter(findings::mute_reason.is_not_null());
    Ok(muted.select((findings::key, findings::mute_reason.assume_not_null())).load(conn)?.into_iter().collect())
}

/// A change is made by a run or by a user.
pub fn log(
    conn: &mut Conn,
    id: i64,
    change: FindingChange,
    (run, user): (Option<i64>, Option<&str>),
    reason: Option<&str>,
) -> QueryResult<()> {
    use finding_events as events;
    let by = (events::run_id.eq(run), events::user_name.eq(user), events::reason.eq(reason));
    diesel::insert_into(events::table)
        .values((events::finding_id.eq(id), events::change.eq(change), by))
        .execute(conn)
        .map(drop)
}

/// Newest first.
pub fn events(conn: &mut Conn, id: i64, limit: i64) -> QueryResult<Vec<FindingEvent>> {
    let own = finding_events::table.filter(finding_events::finding_id.eq(id)).order(finding_events::id.desc());
    own.select(FindingEvent::as_select()).limit(limit).load(conn)
}

/// Those that a run saw or closed, gravest first, each with what the run did to it.
pub fn of_run(conn: &mut Conn, run: i64) -> QueryResult<Vec<(Finding, FindingChange)>> {
    (sightings::table.inner_join(findings::table).filter(sightings::run_id.eq(run)))
        .order((findings::severity, findings::id))
        .select((Finding::as_select(), sightings::change.assume_not_null()))
        .load(conn)
}

/// Gravest first, and then the last seen first.
pub fn page(conn: &mut Conn, filter: &FindingFilter, offset: i64, limit: i64) -> QueryResult<Vec<Finding>> {
    let ordered = matching(filter).order((findings::severity, findings::last_seen.desc(), findings::id));
    ordered.select(Finding::as_select()).offset(offset).limit(limit).load(conn)
}

pub fn count(conn: &mut Conn, filter: &FindingFilter) -> QueryResult<i64> {
    matching(filter).count().get_result(conn)
}

fn matching(filter: &FindingFilter) -> findings::BoxedQuery<'static, Pg> {
    let given =
        |text: &Option<String>| text.as_deref().map(|it| super::storable(it.trim())).filter(|it| !it.is_empty());
    let (all, is_open) = (findings::table.into_boxed(), findings::closed_at.is_null());
    let mut query = match filter.state {
        None => all,
        Some(FindingState::Open) => all.filter(is_open.and(findings::mute_reason.is_null())),
        Some(FindingState::Muted) => all.filter(is_open.and(findings::mute_reason.is_not_null())),
        Some(FindingState::Closed) => all.filter(findings::closed_at.is_not_null()),
    };
    if let Some(text) = given(&filter.q) {
        let words = findings::title.concat(" ").concat(findings::name).concat(" ").concat(findings::place);
        query = query.filter(words.ilike(containing(&text)));
    }
    if let Some(environment) = given(&filter.env) {
        query = query.filter(findings::environment.eq(environment));
    }
    if let Some(run) = filter.run {
        let seen = sightings::table.filter(sightings::run_id.eq(run)).select(sightings::finding_id);
        query = query.filter(findings::id.nullable().eq_any(seen));
    }
    query
}
