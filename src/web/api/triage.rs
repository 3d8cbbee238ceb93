//! Groups of failures, their marks, quarantines, and what changed between two runs.

use actix_web::web::{self, Json};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use crate::app::{FailureGroup, Mark, MarkRequest, Pair, Quarantine, Result, RunCase};
use crate::run::Outcome;
use crate::web::inputs::File;
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct RunTriage {
    /// The number of groups.
    total: usize,
    groups: Vec<Group>,
    quarantined: Vec<RunCase>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = FailureGroup)]
pub struct Group {
    group: String,
    /// The failing step of the first case.
    step: Option<String>,
    message: String,
    mark: Option<Mark>,
    /// How many of its cases no mark covers.
    new: usize,
    cases: Vec<RunCase>,
}

#[derive(Deserialize, ToSchema)]
pub struct QuarantineRequest {
    reason: String,
    /// The last day, in UTC.
    until: NaiveDate,
}

#[derive(Serialize, ToSchema)]
pub struct Quarantines {
    tests: Vec<Quarantine>,
}

#[derive(Deserialize, IntoParams)]
pub struct With {
    /// The run to compare with; by default the previous one of the same plan or title.
    pub with: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct RunComparison {
    /// Absent when there is no run to compare with.
    with: Option<i64>,
    newly_failing: Vec<ComparedCase>,
    fixed: Vec<ComparedCase>,
    flaky: Vec<ComparedCase>,
    still_failing: Vec<ComparedCase>,
    added: Vec<ComparedCase>,
    gone: Vec<ComparedCase>,
    still_passing: usize,
}

#[derive(Serialize, ToSchema)]
pub struct ComparedCase {
    id: String,
    title: String,
    file: String,
    before: Option<&'static str>,
    after: Option<&'static str>,
}

pub async fn groups(visit: Visit, id: web::Path<i64>, paging: web::Query<Paging>) -> Result<Json<RunTriage>> {
    let (offset, limit) = paging.window(100);
    let triage = visit.call(move |app, _| app.triage(*id, offset as usize, limit as usize)).await?;
    let described = |group: FailureGroup| Group {
        message: group.message().to_owned(),
        new: group.new_failures(),
        group: group.signature,
        step: group.step.map(|step| step.summary),
        mark: group.mark,
        cases: group.cases,
    };
    let groups = triage.groups.into_iter().map(described).collect();
    Ok(Json(RunTriage { total: triage.total_groups, groups, quarantined: triage.quarantined }))
}

pub async fn mark(visit: Visit, group: web::Path<(i64, String)>, request: Json<MarkRequest>) -> Result<Json<Mark>> {
    Ok(Json(visit.call(move |app, user| app.mark_group(user, group.0, &group.1, &request)).await?))
}

pub async fn unmark(visit: Visit, group: web::Path<(i64, String)>) -> Result<NoContent> {
    visit.call(move |app, user| app.unmark_group(user, group.0, &group.1)).await?;
    Ok(NoContent)
}

pub async fn quarantined(visit: Visit) -> Result<Json<Quarantines>> {
    Ok(Json(Quarantines { tests: visit.call(|app, _| app.quarantines(None)).await? }))
}

pub async fn quarantine(visit: Visit, File(path): File, request: Json<QuarantineRequest>) -> Result<NoContent> {
    visit.call(move |app, user| app.quarantine(user, &path, &request.reason, request.until)).await?;
    Ok(NoContent)
}

pub async fn release(visit: Visit, File(path): File) -> Result<NoContent> {
    visit.call(move |app, user| app.release(user, &path)).await?;
    Ok(NoContent)
}

pub async fn compare(visit: Visit, id: web::Path<i64>, other: web::Query<With>) -> Result<Json<RunComparison>> {
    let comparison = visit.call(move |app, _| app.compare_runs(*id, other.with)).await?;
    let described = |Pair { case, before, after }| ComparedCase {
        id: case.test_id,
        title: case.title,
        file: case.file,
        before: before.map(Outcome::as_str),
        after: after.map(Outcome::as_str),
    };
    let listed = |pairs: Vec<Pair>| pairs.into_iter().map(described).collect();
    Ok(Json(RunComparison {
        with: comparison.earlier.map(|run| run.id),
        newly_failing: listed(comparison.newly_failing),
        fixed: listed(comparison.fixed),
        flaky: listed(comparison.flaky),
        still_failing: listed(comparison.still_failing),
        added: listed(comparison.added),
        gone: listed(comparison.gone),
        still_passing: comparison.still_passing,
    }))
}
