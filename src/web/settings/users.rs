//! The Users page and its dialogs.

use actix_web::web;
use askama::Template;

use crate::app::{AccessKey, Account, AccountChange, Invitation, PasswordLink, Result, Role};
use crate::web::reply::{Reply, go_to, html};
use crate::web::show::ShowTime;
use crate::web::visit::Visit;

const ROLES: [(Role, &str); 3] = [
    (Role::Viewer, "reads cases and reports"),
    (Role::Editor, "also writes and runs cases"),
    (Role::Admin, "also manages users and settings"),
];

#[derive(Template)]
#[template(path = "settings/users.html")]
struct UsersPage {
    visit: Visit,
    accounts: Vec<Account>,
}

impl UsersPage {
    const TAB: &str = "Users";
}

enum Shown {
    Invite,
    Edit(Account, Vec<AccessKey>),
    Link(PasswordLink),
}

#[derive(Template)]
#[template(path = "settings/user_dialog.html")]
struct Dialog {
    visit: Visit,
    shown: Shown,
}

pub async fn show(visit: Visit) -> Reply {
    html(&UsersPage { accounts: visit.call(|app, user| app.accounts.all(user)).await?, visit })
}

pub async fn ask_whom(visit: Visit) -> Reply {
    html(&Dialog { visit, shown: Shown::Invite })
}

pub async fn invite(visit: Visit, invitation: web::Form<Invitation>) -> Reply {
    html(&Dialog { shown: Shown::Link(visit.call(move |app, user| app.invite(user, &invitation)).await?), visit })
}

pub async fn edit(visit: Visit, id: web::Path<i32>) -> Reply {
    html(&Dialog { shown: editing(&visit, *id).await?, visit })
}

pub async fn change(visit: Visit, id: web::Path<i32>, change: web::Form<AccountChange>) -> Reply {
    let is_own = *id == visit.user().id;
    let steps_down = is_own && change.role.is_some_and(|role| role != Role::Admin);
    visit.call(move |app, user| app.accounts.change(user, *id, &change)).await?;
    Ok(go_to(&visit.urls().to(if steps_down { "/settings/account" } else { "/settings/users" })))
}

pub async fn send_link(visit: Visit, id: web::Path<i32>) -> Reply {
    html(&Dialog { shown: Shown::Link(visit.call(move |app, user| app.send_password_link(user, *id)).await?), visit })
}

pub async fn revoke_key(visit: Visit, path: web::Path<(i32, i32)>) -> Reply {
    let (id, key) = *path;
    visit.call(move |app, user| app.accounts.revoke_key(user, id, key)).await?;
    html(&Dialog { shown: editing(&visit, id).await?, visit })
}

async fn editing(visit: &Visit, id: i32) -> Result<Shown> {
    visit.call(move |app, user| Ok(Shown::Edit(app.accounts.account(user, id)?, app.accounts.keys(user, id)?))).await
}
