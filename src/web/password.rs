//! The pages for a forgotten password, and for choosing one with a link.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, web};
use askama::Template;
use serde::Deserialize;

use super::guard::{client_of, site_of};
use super::login::signed_in;
use super::reply::{Reply, html, html_with};
use super::visit::blocking;
use super::{Site, Urls};
use crate::app::{AppError, Result};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Entered {
    who: String,
    token: String,
    password: String,
}

#[derive(Template)]
#[template(path = "forgot.html")]
struct ForgotPage<'a> {
    urls: &'a Urls,
    can_mail: bool,
    is_sent: bool,
}

#[derive(Template)]
#[template(path = "password.html")]
struct ChoosePage<'a> {
    urls: &'a Urls,
    name: &'a str,
    token: &'a str,
    problem: Option<&'a str>,
}

pub async fn show_forgot(site: web::Data<Site>) -> Reply {
    html(&ForgotPage { urls: &site.urls, can_mail: site.app.can_mail(), is_sent: false })
}

pub async fn forgot(site: web::Data<Site>, request: HttpRequest, entered: web::Form<Entered>) -> Reply {
    mail_link(&request, entered.into_inner().who)?;
    html(&ForgotPage { urls: &site.urls, can_mail: true, is_sent: true })
}

/// Returns before the account is even looked up.
pub fn mail_link(request: &HttpRequest, who: String) -> Result<()> {
    let app = site_of(request).app.clone();
    let send = app.forgot_password(who, client_of(request))?;
    actix_web::rt::task::spawn_blocking(move || {
        send(&app).inspect_err(|error| tracing::error!("cannot mail a password link: {error:#}"))
    });
    Ok(())
}

pub async fn show(site: web::Data<Site>, entered: web::Query<Entered>) -> Reply {
    form(&site, &entered.token, None).await
}

pub async fn choose(site: web::Data<Site>, request: HttpRequest, entered: web::Form<Entered>) -> Reply {
    let (app, given, address) = (site.app.clone(), entered.clone(), client_of(&request));
    match blocking(move || app.accounts.choose_password(&given.token, &given.password, address)).await {
        Err(AppError::BadInput(problem)) => form(&site, &entered.token, Some(&problem)).await,
        login => signed_in(&site.urls, login?, ""),
    }
}

async fn form(site: &Site, token: &str, problem: Option<&str>) -> Reply {
    let (app, given) = (site.app.clone(), token.to_owned());
    let user = blocking(move || app.accounts.user_of_link(&given)).await?;
    let status = if problem.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    html_with(status, &ChoosePage { urls: &site.urls, name: &user.name, token, problem })
}
