//! The list of rules, and trying one on a page.

use actix_web::web;
use askama::Template;

use super::inputs::Inputs;
use super::reply::{Reply, go_to, html};
use super::visit::Visit;
use crate::app::{AppError, TrialRequest};
use crate::project::{RuleFile, Rules};
use crate::run::{CaseResult, Phase};

#[derive(Template)]
#[template(path = "rules/list.html")]
struct ListPage {
    visit: Visit,
    rules: Rules,
}

#[derive(Template)]
#[template(path = "rules/outcome.html")]
struct Outcome {
    /// Or else why it could not be tried.
    tried: Result<CaseResult, String>,
}

impl ListPage {
    /// The project's own, then those that are built in.
    fn groups(&self) -> [(bool, Vec<(&str, &RuleFile)>); 2] {
        [true, false].map(|is_own| (is_own, self.rules.iter().filter(|it| it.1.path.is_some() == is_own).collect()))
    }
}

/// Without the number of a step that nobody wrote.
fn reason(result: &CaseResult) -> &str {
    let step = result.steps.iter().find(|step| step.phase == Phase::Step && step.outcome == result.verdict);
    step.map_or(&result.message, |step| &step.message)
}

pub async fn list(visit: Visit) -> Reply {
    html(&ListPage { rules: visit.call(|app, _| Ok(app.rules())).await?, visit })
}

pub async fn create(visit: Visit, inputs: Inputs) -> Reply {
    let path = visit.call(move |app, user| app.create_rule(user, inputs.get("name"))).await?;
    Ok(go_to(&visit.urls().case(&path)))
}

pub async fn try_out(visit: Visit, name: web::Path<String>, inputs: Inputs) -> Reply {
    let [env, after, source] = ["env", "after", "source"].map(|name| Some(inputs.get(name).to_owned()));
    let request = TrialRequest { url: inputs.get("url").to_owned(), env, after, source };
    let tried = match visit.call(move |app, user| app.trial(user, &name, &request)).await {
        Ok(trial) => Ok(trial.run().await?),
        Err(AppError::Invalid(problems)) => {
            Err(problems.iter().map(|it| format!("Line {}: {it}; {}.\n", it.line.max(1), it.fix)).collect())
        }
        Err(AppError::BadInput(fault)) => Err(fault),
        Err(error) => return Err(error),
    };
    html(&Outcome { tried })
}
