//! A signed-in request, as handlers see it.

use std::future::{Ready, ready};

use actix_web::{FromRequest, HttpMessage, HttpRequest, web};

use super::guard::{Caller, site_of};
use super::{Site, Urls};
use crate::app::{App, AppError, Result, Role, User};

#[derive(Clone)]
pub struct Visit {
    site: web::Data<Site>,
    caller: Caller,
}

impl FromRequest for Visit {
    type Error = AppError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut actix_web::dev::Payload) -> Self::Future {
        let caller = request.extensions().get::<Caller>().cloned();
        ready(caller.map(|caller| Self { site: site_of(request), caller }).ok_or(AppError::SignedOut))
    }
}

impl Visit {
    /// Runs a use case as this user, off the async threads.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App, &User) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let visit = self.clone();
        blocking(move || work(&visit.site.app, &visit.caller.user)).await
    }

    /// For what the app answers from memory.
    pub fn app(&self) -> &App {
        &self.site.app
    }

    pub fn urls(&self) -> &Urls {
        &self.site.urls
    }

    pub fn user(&self) -> &User {
        &self.caller.user
    }

    pub fn csrf_token(&self) -> &str {
        &self.caller.csrf_token
    }

    pub fn can_sign_out(&self) -> bool {
        self.caller.has_login
    }

    pub fn can_edit(&self) -> bool {
        self.user().can(Role::Editor)
    }

    pub fn is_admin(&self) -> bool {
        self.user().can(Role::Admin)
    }
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    web::block(work).await.map_err(|error| AppError::Internal(error.into()))?
}
