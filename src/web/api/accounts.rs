//! One's own account, everyone's for an admin, and the audit log.

use actix_web::HttpRequest;
use actix_web::web::{Json, Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::LARGEST_PAGE;
use crate::app::{AccessKey, Account, AccountChange, AuditEvent, AuditFilter, Invitation, PasswordLink, Result};
use crate::web::guard::{client_of, site_of};
use crate::web::password::mail_link;
use crate::web::reply::{Created, NoContent};
use crate::web::visit::{Visit, blocking};

#[derive(Deserialize, ToSchema)]
pub struct EmailChange {
    email: String,
    /// The current one, if the user has one.
    #[serde(default)]
    password: String,
}

#[derive(Deserialize, ToSchema)]
pub struct PasswordChange {
    current: String,
    new: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Forgotten {
    /// A username or an email address.
    who: String,
}

#[derive(Deserialize, ToSchema)]
pub struct ChosenPassword {
    /// From the link.
    token: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
pub struct KeyName {
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct FreshKey {
    id: i32,
    name: String,
    /// It cannot be read again.
    key: String,
}

#[derive(Serialize, ToSchema)]
pub struct Keys {
    keys: Vec<AccessKey>,
}

#[derive(Serialize, ToSchema)]
pub struct Users {
    users: Vec<Account>,
}

#[derive(Deserialize, IntoParams)]
pub struct Limit {
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Audit {
    events: Vec<AuditEvent>,
    /// There are older ones.
    more: bool,
}

pub async fn own(visit: Visit) -> Result<Json<Account>> {
    visit.call(|app, user| app.accounts.account(user, user.id)).await.map(Json)
}

pub async fn change_email(visit: Visit, change: Json<EmailChange>) -> Result<Json<Account>> {
    visit.call(move |app, user| app.accounts.change_email(user, &change.email, &change.password)).await?;
    own(visit).await
}

pub async fn change_password(visit: Visit, change: Json<PasswordChange>) -> Result<NoContent> {
    visit.call(move |app, user| app.accounts.change_password(user, &change.current, &change.new)).await?;
    Ok(NoContent)
}

pub async fn forgot_password(request: HttpRequest, forgotten: Json<Forgotten>) -> Result<NoContent> {
    mail_link(&request, forgotten.into_inner().who).map(|()| NoContent)
}

pub async fn choose_password(request: HttpRequest, chosen: Json<ChosenPassword>) -> Result<NoContent> {
    let (app, address) = (site_of(&request).app.clone(), client_of(&request));
    blocking(move || app.accounts.choose_password(&chosen.token, &chosen.password, address)).await?;
    Ok(NoContent)
}

pub async fn own_keys(visit: Visit) -> Result<Json<Keys>> {
    let id = visit.user().id;
    keys(visit, id.into()).await
}

pub async fn create_key(visit: Visit, named: Json<KeyName>) -> Result<Created<FreshKey>> {
    let (about, key) = visit.call(move |app, user| app.accounts.create_own_key(user, &named.name)).await?;
    Ok(Created(FreshKey { id: about.id, name: about.name, key }))
}

pub async fn revoke_own_key(visit: Visit, key: Path<i32>) -> Result<NoContent> {
    let id = visit.user().id;
    revoke_key(visit, (id, *key).into()).await
}

pub async fn list(visit: Visit) -> Result<Json<Users>> {
    Ok(Json(Users { users: visit.call(|app, user| app.accounts.all(user)).await? }))
}

pub async fn invite(visit: Visit, invitation: Json<Invitation>) -> Result<Created<PasswordLink>> {
    visit.call(move |app, user| app.invite(user, &invitation)).await.map(Created)
}

pub async fn change(visit: Visit, id: Path<i32>, change: Json<AccountChange>) -> Result<Json<Account>> {
    let changed = visit.call(move |app, user| {
        app.accounts.change(user, *id, &change)?;
        app.accounts.account(user, *id)
    });
    changed.await.map(Json)
}

pub async fn send_link(visit: Visit, id: Path<i32>) -> Result<Created<PasswordLink>> {
    visit.call(move |app, user| app.send_password_link(user, *id)).await.map(Created)
}

pub async fn keys(visit: Visit, id: Path<i32>) -> Result<Json<Keys>> {
    Ok(Json(Keys { keys: visit.call(move |app, user| app.accounts.keys(user, *id)).await? }))
}

pub async fn revoke_key(visit: Visit, path: Path<(i32, i32)>) -> Result<NoContent> {
    visit.call(move |app, user| app.accounts.revoke_key(user, path.0, path.1)).await.map(|()| NoContent)
}

pub async fn audit(visit: Visit, filter: Query<AuditFilter>, most: Query<Limit>) -> Result<Json<Audit>> {
    let limit = most.limit.unwrap_or(100).min(LARGEST_PAGE);
    let (events, more) = visit.call(move |app, user| app.audit_events(user, &filter, limit)).await?;
    Ok(Json(Audit { events, more }))
}
