//! Signing in and out, and the one-time page that creates the first admin.

use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use askama::Template;
use serde::Deserialize;

use super::guard::LOGIN_COOKIE;
use super::reply::{Reply, go_to, html, html_with, see_other};
use super::visit::{Visit, blocking};
use super::{Site, Urls};
use crate::app::{AppError, LOGIN_LIFETIME, NewUser};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Entered {
    username: String,
    email: String,
    password: String,
    /// Where to go afterwards.
    next: String,
    token: String,
}

#[derive(Template)]
#[template(path = "login.html")]
struct LoginPage<'a> {
    urls: &'a Urls,
    entered: &'a Entered,
    problem: Option<&'a str>,
    has_admin: bool,
}

#[derive(Template)]
#[template(path = "setup.html")]
struct SetupPage<'a> {
    urls: &'a Urls,
    entered: &'a Entered,
    problem: Option<&'a str>,
}

pub async fn show(site: web::Data<Site>, entered: web::Query<Entered>) -> Reply {
    let app = site.app.clone();
    let has_admin = blocking(move || app.accounts.has_admin()).await?;
    html(&LoginPage { urls: &site.urls, entered: &entered, problem: None, has_admin })
}

pub async fn sign_in(site: web::Data<Site>, entered: web::Form<Entered>) -> Reply {
    let (app, given) = (site.app.clone(), entered.clone());
    match blocking(move || app.accounts.sign_in(&given.username, &given.password)).await? {
        Some(token) => signed_in(&site.urls, token, &entered.next),
        None => {
            let problem = Some("The name or the password is wrong.");
            html_with(
                StatusCode::UNAUTHORIZED,
                &LoginPage { urls: &site.urls, entered: &entered, problem, has_admin: true },
            )
        }
    }
}

pub async fn sign_out(visit: Visit, request: HttpRequest) -> Reply {
    let token = request.cookie(LOGIN_COOKIE).map(|cookie| cookie.value().to_owned()).unwrap_or_default();
    visit.call(move |app, _| app.accounts.sign_out(&token)).await?;
    with_cookie(go_to(&visit.urls().to("/login")), visit.urls(), String::new(), Duration::ZERO)
}

pub async fn show_setup(site: web::Data<Site>, entered: web::Query<Entered>) -> Reply {
    let (app, token) = (site.app.clone(), entered.token.clone());
    blocking(move || app.accounts.check_setup(&token)).await?;
    html(&SetupPage { urls: &site.urls, entered: &entered, problem: None })
}

pub async fn finish_setup(site: web::Data<Site>, entered: web::Form<Entered>) -> Reply {
    let (app, given) = (site.app.clone(), entered.clone());
    let created = blocking(move || {
        app.accounts.finish_setup(
            &given.token,
            &NewUser { name: &given.username, email: &given.email, password: &given.password },
        )
    });
    match created.await {
        Ok(token) => signed_in(&site.urls, token, ""),
        Err(AppError::BadInput(problem) | AppError::Conflict(problem)) => html_with(
            StatusCode::UNPROCESSABLE_ENTITY,
            &SetupPage { urls: &site.urls, entered: &entered, problem: Some(&problem) },
        ),
        Err(error) => Err(error),
    }
}

fn signed_in(urls: &Urls, token: String, next: &str) -> Reply {
    let next = if urls.is_own(next) { next.to_owned() } else { urls.to("/cases") };
    with_cookie(see_other(&next), urls, token, Duration::seconds(LOGIN_LIFETIME.num_seconds()))
}

fn with_cookie(mut response: HttpResponse, urls: &Urls, token: String, lifetime: Duration) -> Reply {
    let path = if urls.base().is_empty() { "/" } else { urls.base() };
    let cookie = Cookie::build(LOGIN_COOKIE, token).path(path).http_only(true).secure(urls.is_https());
    response.add_cookie(&cookie.same_site(SameSite::Lax).max_age(lifetime).finish()).map_err(anyhow::Error::from)?;
    Ok(response)
}
