//! Device trees.

use actix_multipart::Multipart;
use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use super::attachments::Named;
use crate::app::{AppError, LARGEST_ATTACHMENT, Result, StoredTree, TreeEntry, TreeFile, proposal_diffs};
use crate::author::device_state::Scope;
use crate::case::{EmulatorSetup, Node};
use crate::web::inputs::{File, uploads};
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Trees {
    trees: Vec<TreeFile>,
}

#[derive(Deserialize, IntoParams)]
pub struct TreeSearch {
    /// An object's path, to list what it holds directly.
    pub under: Option<String>,
    /// Words that a path must have.
    #[serde(default)]
    pub q: String,
}

#[derive(Serialize, ToSchema)]
pub struct TreeEntries {
    total: usize,
    entries: Vec<TreeEntry>,
}

#[derive(Deserialize, IntoParams)]
pub struct Regenerating {
    #[serde(default)]
    #[param(inline)]
    pub scope: Scope,
}

#[derive(Serialize, ToSchema)]
pub struct ProposedSetup {
    #[schema(value_type = Object)]
    emulator_setup: Value,
    /// The XML to upload under the name in `tree_file`, if that tree is new.
    tree: Option<String>,
    setup_diff: String,
    tree_diff: String,
    /// What could not be made true.
    faults: Vec<String>,
    /// Preconditions that say nothing which the rules can read.
    unread: Vec<String>,
}

pub async fn list(visit: Visit) -> Result<Json<Trees>> {
    Ok(Json(Trees { trees: visit.call(|app, _| Ok(app.trees())).await? }))
}

pub async fn upload(visit: Visit, form: Multipart) -> Result<Json<StoredTree>> {
    let (files, _) = uploads(form, LARGEST_ATTACHMENT).await?;
    let stored = visit.call(move |app, user| match files.as_slice() {
        [file] => app.store_tree(user, &file.name, &file.bytes),
        _ => Err(AppError::BadInput("Send one file at a time.".to_owned())),
    });
    Ok(Json(stored.await?))
}

pub async fn use_attachment(visit: Visit, File(path): File, named: web::Path<Named>) -> Result<Json<StoredTree>> {
    Ok(Json(visit.call(move |app, user| app.store_attached_tree(user, &path, &named.name)).await?))
}

pub async fn read(
    visit: Visit,
    named: web::Path<Named>,
    search: web::Query<TreeSearch>,
    paging: web::Query<Paging>,
) -> Result<Json<TreeEntries>> {
    let (offset, limit) = paging.window(1000);
    let all =
        visit.call(move |app, user| app.browse_tree(user, &named.name, search.under.as_deref(), &search.q)).await?;
    Ok(Json(TreeEntries {
        total: all.len(),
        entries: all.into_iter().skip(offset as usize).take(limit as usize).collect(),
    }))
}

pub async fn delete(visit: Visit, named: web::Path<Named>) -> Result<NoContent> {
    visit.call(move |app, user| app.delete_tree(user, &named.name)).await?;
    Ok(NoContent)
}

pub async fn regenerate(
    visit: Visit,
    File(path): File,
    asked: web::Query<Regenerating>,
) -> Result<Json<ProposedSetup>> {
    let generation = visit.call(move |app, user| {
        let case = app.open_case(user, &path)?;
        let not_yaml = || AppError::BadInput(format!("`{path}` is not a valid YAML case. Convert or repair it first."));
        app.generation_for(user, case.document.ok_or_else(not_yaml)?, asked.scope)
    });
    let generation = generation.await?;
    let proposal = generation.propose(drop).await.map_err(AppError::Conflict)?;
    let [setup_diff, tree_diff] = proposal_diffs(&generation.document, &proposal);
    Ok(Json(ProposedSetup {
        emulator_setup: proposal.document.get(EmulatorSetup::KEY).map(Node::to_json).unwrap_or_default(),
        tree: proposal.tree.map(|(_, xml)| xml),
        setup_diff,
        tree_diff,
        faults: proposal.faults,
        unread: proposal.unread,
    }))
}
