//! A run's failures in groups, their marks, and the cases in quarantine.

use actix_web::web;
use askama::Template;
use chrono::{Days, NaiveDate, Utc};

use super::{Tab, jira};
use crate::app::{AppError, Cause, Mark, MarkRequest, Quarantine, RunKind, RunSummary, Status, Triage};
use crate::project::ProjectPath;
use crate::web::inputs::{File, Inputs, Offset};
use crate::web::reply::{Done, Reply, html};
use crate::web::show::{Jira, ShowNumber, ShowTime, clipped};
use crate::web::visit::Visit;

const GROUPS_A_PAGE: usize = 50;
const CASES_NAMED: usize = 6;
const CAUSES: [(Cause, &str); 3] =
    [(Cause::ProductBug, "Product bug"), (Cause::TestFault, "Test fault"), (Cause::Environment, "Environment")];
const USUAL_QUARANTINE: Days = Days::new(14);

#[derive(Template)]
#[template(path = "runs/triage.html")]
struct TriagePage {
    visit: Visit,
    run: RunSummary,
    triage: Triage,
    offset: usize,
    jira: Jira,
}

#[derive(Template)]
#[template(path = "runs/mark.html")]
struct MarkDialog {
    link: String,
    mark: Option<Mark>,
    cases: usize,
    people: Vec<String>,
}

#[derive(Template)]
#[template(path = "runs/quarantine_dialog.html")]
struct QuarantineDialog {
    visit: Visit,
    path: ProjectPath,
    present: Option<Quarantine>,
    today: NaiveDate,
}

#[derive(Template)]
#[template(path = "runs/quarantine.html")]
struct QuarantinePage {
    visit: Visit,
    cases: Vec<(ProjectPath, Quarantine)>,
}

impl MarkDialog {
    fn is_assignee(&self, name: &str) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.assignee.as_deref() == Some(name))
    }

    fn has_cause(&self, cause: &Cause) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.cause == *cause)
    }
}

impl QuarantineDialog {
    fn last_day(&self) -> NaiveDate {
        self.present.as_ref().map_or(self.today + USUAL_QUARANTINE, |it| it.last_day)
    }
}

pub async fn show(visit: Visit, id: web::Path<i64>, page: web::Query<Offset>) -> Reply {
    let (own, offset) = (visit.clone(), page.offset as usize);
    let page = visit.call(move |app, _| {
        let triage = app.triage(*id, offset, GROUPS_A_PAGE)?;
        Ok(TriagePage { visit: own, run: app.run(*id)?, triage, offset, jira: jira(app) })
    });
    html(&page.await?)
}

pub async fn mark_dialog(visit: Visit, group: web::Path<(i64, String)>) -> Reply {
    let link = format!("{}/triage/{}", visit.urls().run(group.0), group.1);
    let dialog = visit.call(move |app, _| {
        let (mark, cases) = app.group_mark(group.0, &group.1)?;
        Ok(MarkDialog { link, mark, cases, people: app.assignees()? })
    });
    html(&dialog.await?)
}

pub async fn mark(visit: Visit, group: web::Path<(i64, String)>, inputs: Inputs) -> Reply {
    let text = |name| inputs.get(name).to_owned();
    let cause = inputs.get("cause").parse().map_err(AppError::BadInput)?;
    let request = MarkRequest { cause, assignee: Some(text("assignee")), note: text("note"), jira: Some(text("jira")) };
    visit.call(move |app, user| app.mark_group(user, group.0, &group.1, &request)).await?;
    Done::saying("Marked").reply()
}

pub async fn unmark(visit: Visit, group: web::Path<(i64, String)>) -> Reply {
    visit.call(move |app, user| app.unmark_group(user, group.0, &group.1)).await?;
    Done::saying("The mark was removed").reply()
}

pub async fn quarantined(visit: Visit) -> Reply {
    let all = visit.call(|app, _| app.quarantines(None)).await?;
    let cases = all
        .into_iter()
        .filter_map(|it| Some((it.file.parse::<ProjectPath>().map(|file| file.with_member(&it.member)).ok()?, it)))
        .collect();
    html(&QuarantinePage { visit, cases })
}

pub async fn quarantine_dialog(visit: Visit, File(path): File) -> Reply {
    let own = visit.clone();
    let dialog = visit.call(move |app, _| {
        let present = app.quarantines(Some(&path))?.pop();
        Ok(QuarantineDialog { visit: own, path, present, today: Utc::now().date_naive() })
    });
    html(&dialog.await?)
}

pub async fn quarantine(visit: Visit, File(path): File, inputs: Inputs) -> Reply {
    let until = inputs.get("until").parse().map_err(|_| AppError::BadInput("Choose the last day.".to_owned()))?;
    visit.call(move |app, user| app.quarantine(user, &path, inputs.get("reason"), until)).await?;
    Done::saying("In quarantine from its next result on").reply()
}

pub async fn release(visit: Visit, File(path): File) -> Reply {
    visit.call(move |app, user| app.release(user, &path)).await?;
    Done::saying("The quarantine has ended").reply()
}
