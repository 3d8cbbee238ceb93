//! `casebook run --mail-to`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::smtp::Smtp;
use super::{complain, counted, say};
use crate::formats::addresses;
use crate::mail::Server;
use crate::report::json::Results;
use crate::report::message::RunMail;
use crate::run::Outcome;

#[derive(clap::Args)]
pub struct Mailing {
    /// Mail the report to these addresses; may be repeated
    #[arg(long, value_name = "ADDRESS")]
    mail_to: Vec<String>,
    #[command(flatten)]
    smtp: Smtp,
}

/// What a mail says of a run besides its results.
#[derive(Default)]
pub struct About {
    pub title: Option<String>,
    pub manual: usize,
}

pub struct Mailer {
    server: Server,
    to: Vec<String>,
    about: About,
    pictures: PathBuf,
}

impl Mailing {
    /// Finds a wrong address or setting before the run. `None` when no mail is wanted.
    pub fn prepare(&self, about: About, pictures: PathBuf) -> Result<Option<Mailer>> {
        if self.mail_to.is_empty() {
            return Ok(None);
        }
        let to = addresses::recipients(&self.mail_to).map_err(|fault| anyhow!(fault))?;
        ensure!(!to.is_empty(), "--mail-to needs an address");
        let server = self.smtp.server()?.context("--mail-to needs a mail server; set CASEBOOK_SMTP_URL")?;
        Ok(Some(Mailer { server, to, about, pictures }))
    }
}

impl Mailer {
    /// True if every recipient got it. `is_green` says whether the run would exit with 0.
    pub async fn send(&self, results: &Results, is_green: bool) -> Result<bool> {
        let cases = &results.cases[..];
        let worst = cases.iter().map(|case| case.verdict).fold(Outcome::Skipped, Outcome::worst);
        let title = match (&self.about.title, cases) {
            (Some(title), _) => title.clone(),
            (None, [only]) => only.title.clone(),
            (None, _) => counted(cases.len(), "case"),
        };
        let mail = RunMail {
            title: &title,
            verdict: if worst.is_pass() && !is_green { Outcome::Inconclusive } else { worst },
            report: results.report(),
            excuses: None,
            fixed: 0,
            findings: crate::report::mailed_findings::found_in(cases),
            manual: self.about.manual,
            link: None,
            pictures: &self.pictures,
        };
        let message = mail.message(self.to.clone())?;
        let outcomes = self.server.send(&message).await;
        for (recipient, outcome) in self.to.iter().zip(&outcomes) {
            match outcome {
                Ok(()) => say(format_args!("Mailed to {recipient}"))?,
                Err(refusal) => complain(format_args!("error: cannot mail the report to {recipient}: {refusal}")),
            }
        }
        Ok(outcomes.iter().all(Result::is_ok))
    }
}
