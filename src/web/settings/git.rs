//! The Git page: committing saves, and Sync.

use std::time::Duration;

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use similar::{ChangeTag, TextDiff};

use crate::app::{AppError, GitOverview};
use crate::formats::{self, LARGEST_FILE};
use crate::project::{Conflict, Side, SyncOutcome};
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

/// Each side's lines, and whether the other side lacks them.
fn sides(conflict: &Conflict) -> [Vec<(bool, String)>; 2] {
    let text = |side: &Option<Vec<u8>>| {
        let bytes = side.as_deref().ok_or("(deleted)")?;
        let text = Some(bytes).filter(|it| it.len() <= LARGEST_FILE).and_then(|it| formats::text(it).ok());
        let unshown = || format!("({}: not text, or too long to show)", bytes.len().as_size());
        text.filter(|text| !text.contains('\0')).map(String::from).ok_or_else(unshown)
    };
    let (ours, theirs) = match [&conflict.ours, &conflict.theirs].map(text) {
        [Ok(ours), Ok(theirs)] => (ours, theirs),
        unlike => return unlike.map(|side| vec![(false, side.unwrap_or_else(|instead| instead))]),
    };
    let diff = TextDiff::configure().timeout(Duration::from_millis(100)).diff_lines(&ours, &theirs);
    [ChangeTag::Insert, ChangeTag::Delete].map(|of_other| {
        let own = diff.iter_all_changes().filter(|line| line.tag() != of_other);
        own.map(|line| (line.tag() != ChangeTag::Equal, line.value().to_owned())).collect()
    })
}

/// The address of a side that is a PNG, such as a baseline.
fn picture(side: &Option<Vec<u8>>) -> Option<String> {
    let png = side.as_deref().filter(|bytes| bytes.len() <= LARGEST_FILE && bytes.starts_with(b"\x89PNG"))?;
    Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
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
