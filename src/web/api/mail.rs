//! The mail server's settings, and runs' mail.

use actix_web::web::{self, Json};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{Delivery, MailSettings, MailState, Result};
use crate::web::reply::NoContent;
use crate::web::settings::mail::send_test;
use crate::web::visit::Visit;

#[derive(Deserialize, ToSchema)]
pub struct MailTo {
    to: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct MailOfRun {
    mail: Vec<MailToOne>,
}

#[derive(Serialize, ToSchema)]
pub struct MailToOne {
    to: String,
    state: MailState,
    attempts: i32,
    /// Why the last try failed.
    error: String,
    /// The next try of a mail that waits, else the last.
    at: DateTime<Utc>,
}

/// What has become of a run's report, for each recipient.
pub async fn deliveries(visit: &Visit, run: i64) -> Result<Vec<MailToOne>> {
    let deliveries = visit.call(move |app, _| app.run_mailing(run)).await?.deliveries;
    let shown = |Delivery { recipient, state, attempts, error, due_at, .. }| MailToOne {
        to: recipient,
        state,
        attempts,
        error,
        at: due_at,
    };
    Ok(deliveries.into_iter().map(shown).collect())
}

pub async fn of_run(visit: Visit, id: web::Path<i64>) -> Result<Json<MailOfRun>> {
    Ok(Json(MailOfRun { mail: deliveries(&visit, *id).await? }))
}

pub async fn send(visit: Visit, id: web::Path<i64>, body: Json<MailTo>) -> Result<NoContent> {
    visit.call(move |app, user| app.mail_report(user, *id, &body.to)).await.map(|()| NoContent)
}

pub async fn settings(visit: Visit) -> Result<Json<MailSettings>> {
    Ok(Json(visit.call(|app, user| app.mail_overview(user)).await?.settings))
}

pub async fn set(visit: Visit, body: Json<MailSettings>) -> Result<NoContent> {
    visit.call(move |app, user| app.set_mail_server(user, body.0)).await.map(|()| NoContent)
}

pub async fn test(visit: Visit, body: Json<MailTo>) -> Result<NoContent> {
    send_test(&visit, None, body.to.join(", ")).await.map(|_| NoContent)
}
