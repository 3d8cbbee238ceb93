//! The dialogs for a device's tree: browsing it, and generating it with the settings.

use std::convert::Infallible;
use std::time::Duration;

use actix_web::{HttpResponse, web};
use askama::Template;
use futures_util::{FutureExt, stream};
use serde_json::json;
use tokio::sync::mpsc;

use super::emulator::EmulatorSection;
use crate::app::form::{CaseForm, EmulatorForm};
use crate::app::{AppError, DiffLine, Result, TreeEntry, proposal_diffs};
use crate::author::device_state::{Generation, Proposal, Scope};
use crate::web::api::attachments::Named;
use crate::web::api::trees::{Regenerating, TreeSearch};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::show::ShowNumber;
use crate::web::urls::encode;
use crate::web::visit::Visit;

const MOST_ENTRIES: usize = 300;
const MOST_DIFF_LINES: usize = 400;
/// A proxy ends an answer that stays silent.
const HEARTBEAT: Duration = Duration::from_secs(10);

#[derive(Template)]
#[template(path = "devices/browser.html")]
struct Browser {
    visit: Visit,
    name: String,
    under: String,
    q: String,
    entries: Vec<TreeEntry>,
}

#[derive(Template)]
#[template(path = "devices/proposal.html")]
struct ProposalDialog {
    title: &'static str,
    proposal: Proposal,
    diffs: [String; 2],
    section: EmulatorSection,
}

impl Browser {
    fn link(&self, object: &str) -> String {
        self.visit.urls().with(&format!("/trees/{}", encode(&self.name)), "under", object)
    }

    /// Each object down to the open one, with its own name.
    fn trail(&self) -> impl Iterator<Item = (&str, &str)> {
        self.under.match_indices('.').map(|(at, _)| &self.under[..=at]).zip(self.under.split('.'))
    }

    fn short<'a>(&self, entry: &'a TreeEntry) -> &'a str {
        entry.path.strip_prefix(&self.under).unwrap_or(&entry.path)
    }
}

impl ProposalDialog {
    fn parts(&self) -> impl Iterator<Item = (&'static str, Vec<DiffLine<'_>>)> {
        let lines =
            self.diffs.iter().map(|diff| DiffLine::all_of(diff).filter(|line| line.kind != "hunk").collect::<Vec<_>>());
        ["Emulator Setup", "The tree's parameters"].into_iter().zip(lines).filter(|(_, lines)| !lines.is_empty())
    }
}

pub async fn browse(visit: Visit, named: web::Path<Named>, web::Query(search): web::Query<TreeSearch>) -> Reply {
    let (own, name, TreeSearch { under, q }) = (visit.clone(), named.into_inner().name, search);
    let browser = visit.call(move |app, user| {
        // The top holds only the root, so the dialog opens there.
        let root = || {
            Ok::<_, AppError>(app.browse_tree(user, &name, Some(""), "")?.pop().map(|it| it.path).unwrap_or_default())
        };
        let under = under.filter(|it| !it.is_empty()).map_or_else(root, Ok)?;
        Ok(Browser { entries: app.browse_tree(user, &name, Some(&under), &q)?, visit: own, name, under, q })
    });
    html(&browser.await?)
}

/// Answers with lines of JSON: a `status` now and then, and last the `dialog` or an `error`. Hanging up ends the work.
pub async fn generate(visit: Visit, asked: web::Query<Regenerating>, inputs: Inputs) -> Reply {
    let (form, scope) = (CaseForm::from_inputs(&inputs.0), asked.scope);
    let unshown =
        || AppError::BadInput("The form cannot show this `emulator_setup`. Correct it in the source first.".into());
    let typed = form.emulator.clone().ok_or_else(unshown)?;
    let generation =
        visit.call(move |app, user| app.generation_for_form(user, &form, inputs.revision().ok(), scope)).await?;
    let (tell, statuses) = mpsc::unbounded_channel();
    let work = dialog(visit, generation, typed, tell).boxed_local();
    let lines = stream::unfold(Some((work, statuses)), async |state| {
        let (mut work, mut statuses) = state?;
        let (line, has_ended) = tokio::select! {
            ended = &mut work => (ended.map_or_else(|it| json!({"error": it.to_string(), "html": crate::markup::coded(&it).0}), |it| json!({"dialog": it})), true),
            Some(status) = statuses.recv() => (json!({"status": status}), false),
            () = tokio::time::sleep(HEARTBEAT) => (json!({}), false),
        };
        Some((Ok::<_, Infallible>(web::Bytes::from(format!("{line}\n"))), (!has_ended).then_some((work, statuses))))
    });
    Ok(HttpResponse::Ok()
        .content_type("application/x-ndjson")
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(lines))
}

async fn dialog(
    visit: Visit,
    generation: Generation,
    typed: EmulatorForm,
    tell: mpsc::UnboundedSender<String>,
) -> Result<String> {
    let proposal = generation.propose(|status| drop(tell.send(status))).await.map_err(AppError::Conflict)?;
    let render = visit.call(move |app, _| {
        let dialog = ProposalDialog {
            title: if generation.scope == Scope::Tree { "Generate Tree" } else { "Regenerate" },
            diffs: proposal_diffs(&generation.document, &proposal),
            section: EmulatorSection::new(app, typed.refilled(&proposal.document).unwrap_or(typed)),
            proposal,
        };
        Ok(dialog.render().map_err(anyhow::Error::from)?)
    });
    render.await
}
