//! The Account page: one's own password, address and keys.

use actix_web::web;
use askama::Template;

use crate::app::{AccessKey, Account};
use crate::web::inputs::Inputs;
use crate::web::login::keep_login;
use crate::web::reply::{Done, Reply, go_to, html};
use crate::web::show::ShowTime;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/account.html", blocks = ["keys"])]
struct AccountPage {
    visit: Visit,
    account: Account,
    keys: Vec<AccessKey>,
    /// The key that was just made.
    fresh: Option<String>,
    password_changed: bool,
}

impl AccountPage {
    const TAB: &str = "Account";

    async fn of(visit: Visit) -> crate::app::Result<Self> {
        let found =
            visit.call(|app, user| Ok((app.accounts.account(user, user.id)?, app.accounts.keys(user, user.id)?)));
        let (account, keys) = found.await?;
        Ok(Self { visit, account, keys, fresh: None, password_changed: false })
    }
}

#[derive(serde::Deserialize)]
pub struct After {
    #[serde(default)]
    changed: bool,
}

pub async fn show(visit: Visit, after: web::Query<After>) -> Reply {
    html(&AccountPage { password_changed: after.changed, ..AccountPage::of(visit).await? })
}

pub async fn change_email(visit: Visit, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.accounts.change_email(user, inputs.get("email"), inputs.get("password"))).await?;
    Done::saying("Your address is saved.").reply()
}

/// The page loads again, because a new login has a new CSRF token.
pub async fn change_password(visit: Visit, inputs: Inputs) -> Reply {
    let login =
        visit.call(move |app, user| app.accounts.change_password(user, inputs.get("current"), inputs.get("new")));
    keep_login(go_to(&visit.urls().to("/settings/account?changed=true")), visit.urls(), login.await?)
}

pub async fn create_key(visit: Visit, inputs: Inputs) -> Reply {
    let (_, key) = visit.call(move |app, user| app.accounts.create_own_key(user, inputs.get("name"))).await?;
    html(&AccountPage { fresh: Some(key), ..AccountPage::of(visit).await? }.as_keys())
}

pub async fn revoke_key(visit: Visit, id: web::Path<i32>) -> Reply {
    visit.call(move |app, user| app.accounts.revoke_key(user, user.id, *id)).await?;
    html(&AccountPage::of(visit).await?.as_keys())
}
