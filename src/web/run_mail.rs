//! The part of a run's page that tells of its mail and its plan.

use actix_web::web;
use askama::Template;

use super::inputs::Inputs;
use super::reply::{Done, Reply, html};
use super::show::{ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::{MailState, RunMailing};

#[derive(Template)]
#[template(path = "mail/state.html")]
struct State {
    visit: Visit,
    mailing: RunMailing,
}

impl State {
    fn is_waiting(&self) -> bool {
        self.mailing.deliveries.iter().any(|mail| mail.state == MailState::Waiting)
    }

    /// Those in this state that nothing has gone wrong for.
    fn recipients(&self, state: MailState) -> Option<String> {
        let fitting = self.mailing.deliveries.iter().filter(|mail| mail.state == state && mail.error.is_empty());
        fitting.map(|mail| mail.recipient.clone()).reduce(|all, recipient| format!("{all}, {recipient}"))
    }
}

#[derive(Template)]
#[template(path = "mail/dialog.html")]
struct Dialog {
    visit: Visit,
    run: i64,
}

pub async fn state(visit: Visit, id: web::Path<i64>) -> Reply {
    html(&State { mailing: visit.call(move |app, _| app.run_mailing(*id)).await?, visit })
}

pub async fn dialog(visit: Visit, id: web::Path<i64>) -> Reply {
    html(&Dialog { visit, run: *id })
}

pub async fn send(visit: Visit, id: web::Path<i64>, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.mail_report(user, *id, &[inputs.get("to").to_owned()])).await?;
    Done::saying("The report is on its way.").reply()
}
