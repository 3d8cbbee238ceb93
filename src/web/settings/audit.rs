//! The Audit page.

use actix_web::web;
use askama::Template;

use crate::app::{AuditEvent, AuditFilter};
use crate::web::reply::{Reply, html};
use crate::web::show::ShowTime;
use crate::web::urls::encode;
use crate::web::visit::Visit;

const PAGE: u32 = 100;

#[derive(Template)]
#[template(path = "settings/audit.html")]
struct AuditPage {
    visit: Visit,
    filter: AuditFilter,
    actions: Vec<String>,
    events: Vec<AuditEvent>,
    has_more: bool,
}

impl AuditPage {
    const TAB: &str = "Audit";

    /// The first page under the same filter.
    fn newest(&self) -> String {
        format!(
            "{}&action={}",
            self.visit.urls().with("/settings/audit", "q", &self.filter.q),
            encode(&self.filter.action)
        )
    }
}

pub async fn show(visit: Visit, filter: web::Query<AuditFilter>) -> Reply {
    let wanted = filter.0.clone();
    let found = visit.call(move |app, user| Ok((app.audit_events(user, &wanted, PAGE)?, app.audit_actions(user)?)));
    let ((events, has_more), actions) = found.await?;
    html(&AuditPage { visit, filter: filter.into_inner(), actions, events, has_more })
}
