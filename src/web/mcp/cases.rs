//! The tools that find, read, check and write cases.

use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::tools::{Answer, Nothing, as_json};
use crate::app::{AppError, Edit, ListFilter, OpenCase, Result, Saved};
use crate::case::{Procedure, Step};
use crate::formats::{Format, retype};
use crate::project::{ProjectPath, Revision};
use crate::run::Explanation;
use crate::web::api::tests::summary;
use crate::web::visit::Visit;

const CASES_AT_A_TIME: usize = 100;
/// More would not fit a model's context.
const LARGEST_READ: usize = 512 << 10;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Words of an id or a title.
    q: String,
    /// Search the steps' text too.
    steps: bool,
    folder: String,
    tag: String,
    /// Only files with faults.
    broken: bool,
    /// How many to skip. An answer holds 100.
    offset: usize,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    /// A path in the project, or a case's id.
    file: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    /// Where it is to go, which tells its format. By default a YAML case.
    file: Option<String>,
    text: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Writing {
    /// A path in the project, such as `checkout/coupon.yaml` or `_procedures/sign_in.yaml`.
    file: String,
    /// The whole file.
    text: String,
    /// The one that read_case gave. Leave it out to create the file.
    revision: Option<String>,
    /// The ticket that the change is for.
    bug: Option<String>,
}

pub async fn describe_project(visit: Visit, _: Nothing) -> Answer {
    let describe = visit.call(|app, _| {
        let (config, procedures) = (app.config()?, app.procedures());
        let environment = |it: &crate::project::Environment| {
            json!({"name": it.name, "variables": Vec::from_iter(it.variables.keys()), "portals": Vec::from_iter(it.portals.keys())})
        };
        let procedure = |it: &Procedure| {
            let parameters: Vec<_> = it.parameters.iter().map(|parameter| &parameter.name).collect();
            json!({"name": it.name, "title": it.title, "parameters": parameters, "phrases": it.phrases})
        };
        let own = procedures.own().map(|(name, _)| name).filter(|name| *name != "login").chain(["login"]);
        Ok(json!({
            "default_environment": config.default_environment,
            "environments": config.environments.iter().map(environment).collect::<Value>(),
            "plans": app.plans()?.into_iter().map(|plan| plan.name).collect::<Value>(),
            "procedures": own.filter_map(|name| Some(procedure(procedures.valid(name)?))).collect::<Value>(),
        }))
    });
    as_json(&describe.await?)
}

pub async fn list(visit: Visit, Search { q, steps, folder, tag, broken, offset }: Search) -> Answer {
    let folder = ProjectPath::parse(folder.trim_matches('/'))?;
    let filter = ListFilter { q, steps, folder, tag, broken, ..ListFilter::default() };
    let page = visit.call(move |app, _| app.list(&filter, offset, CASES_AT_A_TIME)).await?;
    as_json(&json!({"total": page.total, "cases": page.rows.iter().map(summary).collect::<Vec<_>>()}))
}

pub async fn read(visit: Visit, Named { file }: Named) -> Answer {
    as_json(&shown(&visit.call(move |app, user| app.open_case(user, &app.named(&file)?)).await?)?)
}

/// One of several cases, or one in a binary file, has no text of its own and comes as its keys.
fn shown(case: &OpenCase) -> Result<Value> {
    let mut shown = json!({
        "file": case.path, "revision": case.revision.to_string(), "version": case.version, "problems": case.problems,
    });
    let has_text = case.path.member().is_none() && !case.path.format().is_some_and(Format::is_binary);
    match &case.read {
        Some(read) if !has_text => shown["case"] = read.found(&case.path)?.document.to_json(),
        _ if case.bytes.len() > LARGEST_READ => {
            let most = LARGEST_READ >> 10;
            return Err(AppError::TooLarge(format!(
                "The file is larger than {most} KiB. Read its cases by their ids."
            )));
        }
        _ => shown["text"] = retype::shown(&case.bytes).into(),
    }
    Ok(shown)
}

pub async fn check(visit: Visit, Draft { file, text }: Draft) -> Answer {
    let path = ProjectPath::parse(file.as_deref().unwrap_or("case.yaml"))?;
    let checked = visit.call(move |app, _| {
        let (problems, library) = (app.problems_of(&path, text.as_bytes())?, app.library(None));
        let unread = |step: Step| {
            let Explanation { action, expected, .. } = Explanation::of(&step, &library);
            let misread = action.into_iter().chain(expected).filter_map(std::result::Result::err);
            misread.map(move |it| json!({"line": step.line, "sentence": it.sentence, "advice": it.advice}))
        };
        let read = crate::project::read_bytes(&path, text.as_bytes());
        let cases = read.cases.iter().filter_map(|found| found.case(path.stem()).ok());
        let unread: Value = cases.flat_map(|case| case.steps_and_postconditions()).flat_map(unread).collect();
        Ok(json!({"is_valid": problems.is_empty(), "problems": problems, "needs_a_model": unread}))
    });
    as_json(&checked.await?)
}

pub async fn write(visit: Visit, Writing { file, text, revision, bug }: Writing) -> Answer {
    let path = ProjectPath::parse(&file)?;
    let base: Option<Revision> = revision.map(|text| text.parse().map_err(|_| AppError::Stale)).transpose()?;
    let saved = visit.call(move |app, user| {
        let bug = bug.as_deref();
        let saved = match base {
            Some(base) => {
                app.save_source(user, &Edit { path: &path, base, bug, environment: None, resolution: None }, &text)?
            }
            None => app.create_from_source(user, &path, &text, bug).map(|()| Saved::Written)?,
        };
        if let Saved::Refused(clash) = saved {
            let fields: Vec<_> = clash.conflicts.into_iter().map(|conflict| conflict.field).collect();
            let (author, fields) = (clash.author.unwrap_or_else(|| "Someone".into()), fields.join(", "));
            return Err(AppError::Conflict(format!(
                "Nothing was saved: {author} has changed {fields} meanwhile. Read the case again, and repeat the edit."
            )));
        }
        // What is stored may differ from what was sent: it may have been joined with another edit, or lost a password.
        shown(&app.open_case(user, &path)?)
    });
    as_json(&saved.await?)
}

pub async fn delete(visit: Visit, Named { file }: Named) -> Answer {
    let trash_id = visit.call(move |app, user| app.delete_case(user, &app.named(&file)?, None)).await?;
    as_json(&json!({"trash_id": trash_id}))
}
