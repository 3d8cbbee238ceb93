//! What every request passes before its handler: who is asking, may they, and did they mean to.

use std::net::IpAddr;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header;
use actix_web::middleware::{Next, from_fn};
use actix_web::{HttpMessage, HttpRequest, web};

use super::{Access, Site, body, error};
use crate::app::{Accounts, AppError, Result, User};

pub const LOGIN_COOKIE: &str = "casebook_login";
const CSRF_HEADER: &str = "X-CSRF-Token";

#[derive(Clone)]
pub struct Caller {
    pub user: User,
    /// Empty for an access key, which a browser never sends by itself.
    pub csrf_token: String,
    /// False for a key or a proxy's word, which signing out would not end.
    pub has_login: bool,
}

pub fn guarded(route: actix_web::Route, access: Access) -> actix_web::Route {
    route.wrap(from_fn(move |mut request: ServiceRequest, next: Next<BoxBody>| async move {
        let admitted = async {
            admit(request.request(), access).await?;
            body::admit(&mut request, access).await
        };
        let admitted = admitted.await;
        let response = match admitted {
            Ok(()) => next.call(request).await?,
            Err(refusal) => request.error_response(refusal),
        };
        Ok::<ServiceResponse, actix_web::Error>(error::present(response))
    }))
}

pub fn site_of(request: &HttpRequest) -> web::Data<Site> {
    request.app_data::<web::Data<Site>>().expect("the server registers the site").clone()
}

async fn admit(request: &HttpRequest, access: Access) -> Result<()> {
    let changes_something = !request.method().is_safe();
    let Access::Role(role) = access else {
        return if changes_something && is_from_another_site(request) { Err(forged()) } else { Ok(()) };
    };
    let caller = identify(request).await?.ok_or(AppError::SignedOut)?;
    request.extensions_mut().insert(caller.clone());
    caller.user.require(role)?;
    let sent = blake3::hash(text_of(request, CSRF_HEADER).unwrap_or_default().as_bytes());
    if changes_something && !caller.csrf_token.is_empty() && sent != blake3::hash(caller.csrf_token.as_bytes()) {
        return Err(forged());
    }
    Ok(())
}

/// A key counts first, then a trusted proxy's word, then a login.
async fn identify(request: &HttpRequest) -> Result<Option<Caller>> {
    let site = site_of(request);
    let (vouched, address) = (site.proxies.vouched(request)?, client_of(request));
    let bearer = text_of(request, header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let key = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key.trim().to_owned());
    let key = key.filter(|key| Accounts::is_key(key));
    let login = cookie_of(request, LOGIN_COOKIE);
    let csrf_token = |secret: &str| hex::encode(blake3::derive_key("casebook csrf token", secret.as_bytes()));
    super::visit::blocking(move || {
        let accounts = &site.app.accounts;
        Ok(match (key, vouched, login) {
            (Some(key), ..) => {
                accounts.user_of_key(&key)?.map(|user| Caller { user, csrf_token: String::new(), has_login: false })
            }
            (None, Some((name, role)), login) => {
                // A login that is left in this browser must not come back when the proxy stops naming anyone.
                login.map_or(Ok(()), |login| accounts.sign_out(&login))?;
                let (user, secret) = accounts.user_of_proxy(&name, role, address)?;
                Some(Caller { user, csrf_token: csrf_token(&secret), has_login: false })
            }
            (None, None, Some(login)) => accounts.user_of_login(&login)?.map(|user| Caller {
                user,
                csrf_token: csrf_token(&login),
                has_login: true,
            }),
            (None, None, None) => None,
        })
    })
    .await
}

pub fn client_of(request: &HttpRequest) -> IpAddr {
    site_of(request).proxies.client(request)
}

/// Before signing in there is no token, so the forms go by what the browser says of their origin.
fn is_from_another_site(request: &HttpRequest) -> bool {
    match (text_of(request, "Sec-Fetch-Site"), text_of(request, "Origin")) {
        (Some(relation), _) => !matches!(relation, "same-origin" | "none"),
        (None, Some(origin)) => {
            let host = origin.split_once("://").map(|(_, host)| host);
            origin != site_of(request).urls.origin() && host != text_of(request, "Host")
        }
        (None, None) => false,
    }
}

fn forged() -> AppError {
    AppError::Forbidden("This request did not come from a current page of Casebook. Reload, and try again.".to_owned())
}

pub fn cookie_of(request: &HttpRequest, name: &str) -> Option<String> {
    request.cookie(name).map(|cookie| cookie.value().to_owned())
}

pub fn text_of<'a>(request: &'a HttpRequest, header: &str) -> Option<&'a str> {
    request.headers().get(header)?.to_str().ok()
}
