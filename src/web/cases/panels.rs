//! What stands below a case's form: its versions, its runs and its attachments.

use actix_multipart::Multipart;
use actix_web::web;
use askama::Template;
use chrono::{DateTime, Utc};

use crate::app::{Attachment, Execution, HistoryEntry, LARGEST_ATTACHMENT, Panels, VersionDiff};
use crate::project::ProjectPath;
use crate::web::api::attachments::Named;
use crate::web::api::history::Numbered;
use crate::web::api::runs::Whose;
use crate::web::inputs::{File, Offset, uploads};
use crate::web::reply::{Reply, html};
use crate::web::show::{Jira, ShowNumber, ShowTime, clipped};
use crate::web::urls::encode;
use crate::web::visit::Visit;

const OLDER_VERSIONS: i64 = 25;
const MOST_CHANGES: usize = 6;

pub struct PanelsView {
    pub created: Option<(Option<String>, DateTime<Utc>)>,
    pub history: HistoryRows,
    pub runs: RunsPanel,
    pub attachments: AttachmentsPanel,
}

#[derive(Template)]
#[template(path = "cases/history.html")]
pub struct HistoryRows {
    visit: Visit,
    jira: Jira,
    path: ProjectPath,
    pub entries: Vec<HistoryEntry>,
    offset: i64,
    has_more: bool,
}

#[derive(Template)]
#[template(path = "cases/runs.html")]
pub struct RunsPanel {
    visit: Visit,
    path: ProjectPath,
    pub runs: Vec<Execution>,
    only_mine: bool,
}

#[derive(Template)]
#[template(path = "cases/attachments.html")]
pub struct AttachmentsPanel {
    visit: Visit,
    path: ProjectPath,
    attachments: Vec<Attachment>,
}

#[derive(Template)]
#[template(path = "cases/diff.html")]
struct DiffDialog {
    visit: Visit,
    path: ProjectPath,
    diff: VersionDiff,
}

impl AttachmentsPanel {
    fn tree_link(&self, attachment: &Attachment) -> String {
        let (file, name) = (encode(self.path.as_str()), encode(&attachment.name));
        self.visit.urls().to(&format!("/api/tests/{file}/attachments/{name}/tree"))
    }
}

impl PanelsView {
    pub fn new(visit: &Visit, jira: &Jira, path: &ProjectPath, panels: Panels) -> Self {
        let (entries, has_more) = (panels.history, panels.has_more_history);
        Self {
            created: panels.created,
            history: HistoryRows {
                visit: visit.clone(),
                jira: jira.clone(),
                path: path.clone(),
                entries,
                offset: 0,
                has_more,
            },
            runs: RunsPanel { visit: visit.clone(), path: path.clone(), runs: panels.runs, only_mine: false },
            attachments: AttachmentsPanel { visit: visit.clone(), path: path.clone(), attachments: panels.attachments },
        }
    }
}

pub async fn history(visit: Visit, File(path): File, from: web::Query<Offset>) -> Reply {
    let (own, offset) = (visit.clone(), i64::from(from.offset));
    let rows = visit.call(move |app, user| {
        let (entries, has_more) = app.history(user, &path, offset, OLDER_VERSIONS)?;
        Ok(HistoryRows {
            visit: own,
            jira: Jira(app.config().ok().and_then(|config| config.jira_url)),
            path,
            entries,
            offset,
            has_more,
        })
    });
    html(&rows.await?)
}

pub async fn diff(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Reply {
    let own = visit.clone();
    html(
        &visit
            .call(move |app, user| Ok(DiffDialog { diff: app.diff(user, &path, numbered.version)?, visit: own, path }))
            .await?,
    )
}

pub async fn runs(visit: Visit, File(path): File, whose: web::Query<Whose>) -> Reply {
    let (own, only_mine) = (visit.clone(), whose.mine);
    html(
        &visit
            .call(move |app, user| {
                Ok(RunsPanel { runs: app.executions(user, &path, only_mine)?, visit: own, path, only_mine })
            })
            .await?,
    )
}

pub async fn attach(visit: Visit, File(path): File, form: Multipart) -> Reply {
    let (files, _) = uploads(form, LARGEST_ATTACHMENT).await?;
    let own = visit.clone();
    let panel = visit.call(move |app, user| {
        files.iter().try_for_each(|file| app.attach(user, &path, &file.name, &file.bytes).map(drop))?;
        Ok(AttachmentsPanel { attachments: app.attachments(&path)?, visit: own, path })
    });
    html(&panel.await?)
}

pub async fn detach(visit: Visit, File(path): File, named: web::Path<Named>) -> Reply {
    let own = visit.clone();
    let panel = visit.call(move |app, user| {
        app.detach(user, &path, &named.name)?;
        Ok(AttachmentsPanel { attachments: app.attachments(&path)?, visit: own, path })
    });
    html(&panel.await?)
}
