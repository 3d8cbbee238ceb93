//! A case's validation, and its TestRail source beside its steps.

use askama::Template;

use super::score_tone;
use crate::app::{App, Basis, Checked, Result, User};
use crate::author::testrail::{Fidelity, Finding};
use crate::project::ProjectPath;
use crate::web::inputs::File;
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, ShowTime};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "testrail/report.html")]
struct Report {
    visit: Visit,
    path: ProjectPath,
    checked: Checked,
    /// The case's page in TestRail.
    link: Option<String>,
    shows_source: bool,
}

impl Report {
    fn sections(&self) -> Vec<&[Finding]> {
        self.checked.validation.findings.chunk_by(|a, b| a.section == b.section).collect()
    }

    /// What has become of the expectations of TestRail's step, for those that are not kept.
    fn expectations_of(&self, step: &usize) -> Vec<&Fidelity> {
        let is_its = |it: &&Finding| it.section == "Expectations" && it.place == format!("step {step}");
        self.checked.validation.findings.iter().filter(is_its).map(|finding| &finding.kind).collect()
    }

    fn converted(&self) -> usize {
        self.checked.validation.steps.iter().filter(|step| step.kind != Fidelity::Dropped).count()
    }
}

fn tone(kind: &Fidelity) -> &'static str {
    match kind {
        Fidelity::Kept | Fidelity::Added => "",
        Fidelity::Merged | Fidelity::Moved | Fidelity::Changed => "high",
        Fidelity::Dropped | Fidelity::Lost | Fidelity::Withdrawn => "critical",
    }
}

async fn show(
    visit: Visit,
    path: ProjectPath,
    shows_source: bool,
    check: fn(&App, &User, &ProjectPath) -> Result<Checked>,
) -> Reply {
    let own = visit.clone();
    let report = visit.call(move |app, user| {
        let checked = check(app, user, &path)?;
        let link = app.testrail_link(checked.case_id)?;
        Ok(Report { visit: own, path, checked, link, shows_source })
    });
    html(&report.await?)
}

pub async fn validate(visit: Visit, File(path): File) -> Reply {
    show(visit, path, false, |app, user, path| app.validate_case(user, path, true)).await
}

pub async fn last(visit: Visit, File(path): File) -> Reply {
    show(visit, path, false, App::last_validation).await
}

pub async fn source(visit: Visit, File(path): File) -> Reply {
    show(visit, path, true, App::testrail_source).await
}
