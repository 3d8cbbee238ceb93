//! The Mail tab: the server, a test of it, and the mail that has not arrived.

use askama::Template;

use crate::app::{AppError, MailOverview, MailSettings, MailState, Result};
use crate::mail::Security;
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, ShowTime};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/mail.html")]
struct MailPage {
    visit: Visit,
    overview: MailOverview,
}

impl MailPage {
    const TAB: &str = "Mail";
}

#[derive(Template)]
#[template(path = "settings/mail_outcome.html")]
struct Outcome {
    outcome: Result<String, String>,
}

pub async fn show(visit: Visit) -> Reply {
    html(&MailPage { overview: visit.call(|app, user| app.mail_overview(user)).await?, visit })
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    let saved = visit.call(move |app, user| app.set_mail_server(user, typed(&inputs)?)).await;
    tell(saved.map(|()| "Saved.".to_owned()))
}

pub async fn test(visit: Visit, inputs: Inputs) -> Reply {
    tell(async { send_test(&visit, Some(typed(&inputs)?), inputs.get("to").to_owned()).await }.await)
}

/// Gives what to tell the admin, or else the mail server's own words.
pub async fn send_test(visit: &Visit, settings: Option<MailSettings>, to: String) -> Result<String> {
    let (server, message) = visit.call(move |app, user| app.mail_test(user, settings, &to)).await?;
    for outcome in server.send(&message).await {
        outcome.map_err(|refusal| AppError::Conflict(refusal.reason))?;
    }
    Ok(format!("{} took a test mail for {}.", server.name(), message.to.concat()))
}

fn typed(inputs: &Inputs) -> Result<MailSettings> {
    let text = |name| inputs.get(name).to_owned();
    let port = Some(inputs.get("port").trim()).filter(|port| !port.is_empty()).map(str::parse).transpose();
    Ok(MailSettings {
        host: text("host"),
        port: port.map_err(|_| AppError::BadInput("A port is a number up to 65535.".to_owned()))?,
        security: serde_json::from_value(text("security").into()).unwrap_or_default(),
        username: text("username"),
        password: text("password"),
        from: text("from"),
        ca_file: text("ca_file"),
    })
}

pub(super) fn tell(outcome: Result<String>) -> Reply {
    let outcome = match outcome {
        Err(AppError::BadInput(fault) | AppError::Conflict(fault)) => Err(fault),
        other => Ok(other?),
    };
    html(&Outcome { outcome })
}
