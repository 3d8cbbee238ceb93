//! The Git page: committing saves, and Sync.

use askama::Template;

use crate::app::{AppError, GitOverview};
use crate::formats::retype;
use crate::project::{Side, SyncOutcome};
use crate::web::inputs::Inputs;
use crate::web::reply::{Done, Reply, html};
use crate::web::show::{ShowNumber, ShowTime};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/git.html", blocks = ["state"])]
struct GitPage {
    visit: Visit,
    overview: Option<GitOverview>,
    /// How the sync that was just asked for ended.
    synced: Option<Result<SyncOutcome, String>>,
}

impl GitPage {
    const TAB: &str = "Git";
}

pub async fn show(visit: Visit) -> Reply {
    html(&GitPage { overview: visit.call(|app, user| app.git_overview(user)).await?, visit, synced: None })
}

pub async fn set_committing(visit: Visit, inputs: Inputs) -> Reply {
    let is_on = inputs.get("commits") == "true";
    visit.call(move |app, user| app.set_committing(user, is_on)).await?;
    Done::saying(if is_on { "Each save is now committed." } else { "Saves are no longer committed." }).reply()
}

pub async fn sync(visit: Visit, inputs: Inputs) -> Reply {
    let side = |word: &str| if word == "ours" { Side::Ours } else { Side::Theirs };
    let choices = inputs.0.iter().filter_map(|(conflict, word)| Some((conflict.parse().ok()?, side(word)))).collect();
    let synced = match visit.call(move |app, user| app.sync(user, &choices)).await {
        Err(AppError::Conflict(refusal)) => Err(refusal),
        other => Ok(other?),
    };
    let overview = visit.call(|app, user| app.git_overview(user)).await?;
    html(&GitPage { visit, overview, synced: Some(synced) }.as_state())
}
