//! Signing in and out, and the one-time page that creates the first admin.

use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, ResponseError, web};
use askama::Template;
use serde::Deserialize;

use super::guard::{LOGIN_COOKIE, client_of, cookie_of};
use super::reply::{Reply, go_to, html, html_with, see_other};
use super::visit::{Visit, blocking};
use super::{Site, Urls};
use crate::app::{AppError, Attempt, LOGIN_LIFETIME, Login, NewUser};

/// Outlives a login, so that strangers' guesses never keep this browser waiting.
const BROWSER_COOKIE: &str = "casebook_browser";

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

pub async fn show(site: web::Data<Site>, request: HttpRequest, entered: web::Query<Entered>) -> Reply {
    if site.proxies.vouched(&request)?.is_some() {
        return Ok(onward(&site.urls, &entered.next));
    }
    let app = site.app.clone();
    let has_admin = blocking(move || app.accounts.has_admin()).await?;
    html(&LoginPage { urls: &site.urls, entered: &entered, problem: None, has_admin })
}

pub async fn sign_in(site: web::Data<Site>, request: HttpRequest, entered: web::Form<Entered>) -> Reply {
    let (app, given, address) = (site.app.clone(), entered.clone(), client_of(&request));
    let mark = cookie_of(&request, BROWSER_COOKIE).unwrap_or_default();
    let attempt = move || {
        app.accounts.sign_in(&Attempt {
            name: &given.username,
            password: &given.password,
            address,
            browser_mark: &mark,
        })
    };
    let (status, problem) = match blocking(attempt).await {
        Ok(Some(login)) => return signed_in(&site.urls, login, &entered.next),
        Ok(None) => (StatusCode::UNAUTHORIZED, "The name or the password is wrong.".to_owned()),
        Err(refusal @ (AppError::Throttled { .. } | AppError::Forbidden(_))) => {
            (refusal.status_code(), refusal.to_string())
        }
        Err(error) => return Err(error),
    };
    html_with(status, &LoginPage { urls: &site.urls, entered: &entered, problem: Some(&problem), has_admin: true })
}

pub async fn sign_out(visit: Visit, request: HttpRequest) -> Reply {
    let token = cookie_of(&request, LOGIN_COOKIE).unwrap_or_default();
    visit.call(move |app, _| app.accounts.sign_out(&token)).await?;
    with_cookie(go_to(&visit.urls().to("/login")), visit.urls(), Cookie::new(LOGIN_COOKIE, ""), Duration::ZERO)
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
        Ok(login) => signed_in(&site.urls, login, ""),
        Err(AppError::BadInput(problem) | AppError::Conflict(problem)) => html_with(
            StatusCode::UNPROCESSABLE_ENTITY,
            &SetupPage { urls: &site.urls, entered: &entered, problem: Some(&problem) },
        ),
        Err(error) => Err(error),
    }
}

pub fn signed_in(urls: &Urls, login: Login, next: &str) -> Reply {
    keep_login(onward(urls, next), urls, login)
}

fn onward(urls: &Urls, next: &str) -> HttpResponse {
    see_other(&if urls.is_own(next) { next.to_owned() } else { urls.to("/cases") })
}

/// Has the browser keep a login.
pub fn keep_login(response: HttpResponse, urls: &Urls, login: Login) -> Reply {
    let lifetime = Duration::seconds(LOGIN_LIFETIME.num_seconds());
    let response = with_cookie(response, urls, Cookie::new(LOGIN_COOKIE, login.token), lifetime)?;
    with_cookie(response, urls, Cookie::new(BROWSER_COOKIE, login.browser_mark), Duration::days(365))
}

fn with_cookie(mut response: HttpResponse, urls: &Urls, mut cookie: Cookie<'_>, lifetime: Duration) -> Reply {
    cookie.set_path(if urls.base().is_empty() { "/" } else { urls.base() }.to_owned());
    cookie.set_http_only(true);
    cookie.set_secure(urls.is_https());
    cookie.set_same_site(SameSite::Lax);
    cookie.set_max_age(lifetime);
    response.add_cookie(&cookie).map_err(anyhow::Error::from)?;
    Ok(response)
}
