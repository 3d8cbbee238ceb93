//! Rules, and the findings that they and scripts file.

use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Paging;
use crate::app::{Finding, FindingFilter, FindingState, FindingStory, Result, TrialRequest};
use crate::case::{Problem, Severity};
use crate::project::{ProjectPath, RuleFile};
use crate::run::Outcome;
use crate::web::reply::{Created, NoContent};
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Findings {
    total: i64,
    findings: Vec<ListedFinding>,
}

#[derive(Serialize, ToSchema)]
pub struct ListedFinding {
    state: FindingState,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Deserialize, ToSchema)]
pub struct MuteRequest {
    reason: String,
}

#[derive(Serialize, ToSchema)]
pub struct RuleList {
    rules: Vec<ListedRule>,
}

#[derive(Serialize, ToSchema)]
pub struct ListedRule {
    name: String,
    /// None for a rule that is built in. The routes of cases read, save and delete it.
    file: Option<ProjectPath>,
    title: Option<String>,
    severity: Option<Severity>,
    enabled: bool,
    problems: Vec<Problem>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewRule {
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct RulePlace {
    file: ProjectPath,
}

#[derive(Serialize, ToSchema)]
pub struct Tried {
    verdict: Outcome,
    message: String,
    evidence: Vec<String>,
}

pub async fn list(
    visit: Visit,
    filter: web::Query<FindingFilter>,
    paging: web::Query<Paging>,
) -> Result<Json<Findings>> {
    let (offset, limit) = paging.window(100);
    let list = visit.call(move |app, _| app.findings(&filter, offset.into(), limit.into())).await?;
    let findings = list.findings.into_iter().map(|finding| ListedFinding { state: finding.state(), finding }).collect();
    Ok(Json(Findings { total: list.total, findings }))
}

pub async fn read(visit: Visit, id: web::Path<i64>) -> Result<Json<FindingStory>> {
    visit.call(move |app, _| app.finding(*id)).await.map(Json)
}

pub async fn mute(visit: Visit, id: web::Path<i64>, request: Json<MuteRequest>) -> Result<NoContent> {
    visit.call(move |app, user| app.mute_finding(user, *id, Some(&request.reason))).await?;
    Ok(NoContent)
}

pub async fn unmute(visit: Visit, id: web::Path<i64>) -> Result<NoContent> {
    visit.call(move |app, user| app.mute_finding(user, *id, None)).await?;
    Ok(NoContent)
}

pub async fn rules(visit: Visit) -> Result<Json<RuleList>> {
    let listed = |(name, RuleFile { path, rule }): (&str, &RuleFile)| ListedRule {
        name: name.to_owned(),
        file: path.clone(),
        title: rule.as_ref().ok().map(|rule| rule.title.clone()),
        severity: rule.as_ref().ok().map(|rule| rule.severity),
        enabled: rule.as_ref().is_ok_and(|rule| rule.is_enabled),
        problems: rule.clone().err().unwrap_or_default(),
    };
    Ok(Json(RuleList { rules: visit.call(|app, _| Ok(app.rules())).await?.iter().map(listed).collect() }))
}

pub async fn create_rule(visit: Visit, new: Json<NewRule>) -> Result<Created<RulePlace>> {
    Ok(Created(RulePlace { file: visit.call(move |app, user| app.create_rule(user, &new.name)).await? }))
}

pub async fn try_rule(visit: Visit, name: web::Path<String>, request: Json<TrialRequest>) -> Result<Json<Tried>> {
    let result = visit.call(move |app, user| app.trial(user, &name, &request)).await?.run().await?;
    let evidence = result.steps.into_iter().flat_map(|step| step.observations).flat_map(|it| it.evidence).collect();
    Ok(Json(Tried { verdict: result.verdict, message: result.message, evidence }))
}
