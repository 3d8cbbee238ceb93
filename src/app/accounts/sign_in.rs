//! Signing in, by password or on a proxy's word.

use std::net::IpAddr;
use std::time::Instant;

use chrono::{TimeDelta, Utc};

use super::throttle::{Counted, network_of};
use super::tokens::{hash_token, new_token, password_fits};
use super::{Accounts, checked_email, insert_user};
use crate::app::{AppError, Result, Role, User, audit};
use crate::db::{Conn, logins, settings, users};

pub const LOGIN_LIFETIME: TimeDelta = TimeDelta::days(14);
/// A proxy vouches for every request. One in this long is noted as a sign-in.
const PROXY_VISIT: TimeDelta = TimeDelta::hours(12);
pub const SIGN_IN_REFUSED: &str = "sign-in refused";
const PROXY_SECRET: &str = "proxy secret";

pub struct Attempt<'a> {
    pub name: &'a str,
    pub password: &'a str,
    pub address: IpAddr,
    /// The `browser_mark` of an earlier login in this browser, or empty.
    pub browser_mark: &'a str,
}

pub struct Login {
    pub token: String,
    /// Proves later that this browser has known the password.
    pub browser_mark: String,
}

impl Accounts {
    /// `None` when the name or the password is wrong.
    pub fn sign_in(&self, attempt: &Attempt<'_>) -> Result<Option<Login>> {
        let (user, hash) = users::by_name(&mut *self.db.conn()?, attempt.name)?.unzip();
        let hash = hash.unwrap_or_default();
        let is_known = !hash.is_empty() && hash_token(attempt.browser_mark) == hash_token(&browser_mark(&hash));
        let (name, network) = (hash_token(&users::key_of(attempt.name)), network_of(attempt.address));
        let counted = match &user {
            Some(user) if is_known => vec![Counted::KnownBrowser(user.id)],
            _ => vec![Counted::NameAt(name, network), Counted::Name(name), Counted::Address(network)],
        };
        self.throttle.take(&counted, Instant::now())?;
        let fits = password_fits(attempt.password, &hash);
        self.db.transaction(|conn| match &user {
            // The password may have been changed while it was being checked.
            Some(user) if fits && users::hold_password(conn, user)? == hash => {
                self.throttle.give_back(&counted);
                user.require(Role::Viewer)?;
                start_login(conn, user, &format!("From {}", attempt.address)).map(Some)
            }
            _ => {
                // An unknown name may be a password that was typed into the wrong input.
                let name = user.as_ref().map_or("An unknown name", |user| &user.name);
                audit::record(conn, None, SIGN_IN_REFUSED, &format!("{name}, from {}", attempt.address))?;
                Ok(None)
            }
        })
    }

    pub fn sign_out(&self, token: &str) -> Result<()> {
        Ok(logins::delete(&mut *self.db.conn()?, hash_token(token).as_bytes())?)
    }

    pub fn user_of_login(&self, token: &str) -> Result<Option<User>> {
        Ok(logins::user(&mut *self.db.conn()?, hash_token(token).as_bytes())?)
    }

    /// The user whom a trusted proxy names, added with `role` if new, and a secret of theirs in place of a login's token.
    pub fn user_of_proxy(&self, name: &str, role: Role, address: IpAddr) -> Result<(User, String)> {
        let since = Utc::now() - PROXY_VISIT;
        let present = users::signed_in_since(&mut *self.db.conn()?, name, since)?;
        let user = present.map(Ok).unwrap_or_else(|| {
            self.db.transaction(|conn| {
                // A page's first requests come together.
                users::take_turn(conn)?;
                users::signed_in_since(conn, name, since)?.map_or_else(|| arrive(conn, name, role, address), Ok)
            })
        })?;
        let secret = format!("{} {}", self.proxy_secret()?, user.id);
        Ok((user, secret))
    }

    fn proxy_secret(&self) -> Result<&str> {
        if let Some(secret) = self.proxy_secret.get() {
            return Ok(secret);
        }
        let secret = self.db.transaction(|conn| {
            users::take_turn(conn)?;
            let secret = settings::get(conn, PROXY_SECRET)?.unwrap_or_else(new_token);
            settings::set(conn, PROXY_SECRET, &secret)?;
            Ok::<_, AppError>(secret)
        })?;
        Ok(self.proxy_secret.get_or_init(|| secret))
    }
}

fn arrive(conn: &mut Conn, name: &str, role: Role, address: IpAddr) -> Result<User> {
    let user = match users::by_name(conn, name)? {
        Some((user, _)) => user,
        None => {
            let user = insert_user(conn, name, checked_email(name).unwrap_or_default(), role, "")?;
            audit::record(conn, None, "user added", &format!("{} as {role}, named by the proxy", user.name))?;
            user
        }
    };
    user.require(Role::Viewer)?;
    note_sign_in(conn, &user, &format!("At the proxy, from {address}"))?;
    Ok(user)
}

/// `how` is for the audit log.
pub(super) fn start_login(conn: &mut Conn, user: &User, how: &str) -> Result<Login> {
    note_sign_in(conn, user, how)?;
    new_login(conn, user)
}

pub(super) fn new_login(conn: &mut Conn, user: &User) -> Result<Login> {
    let token = new_token();
    logins::insert(conn, user, hash_token(&token).as_bytes(), Utc::now() + LOGIN_LIFETIME)?;
    Ok(Login { token, browser_mark: browser_mark(&users::hold_password(conn, user)?) })
}

fn note_sign_in(conn: &mut Conn, user: &User, how: &str) -> Result<()> {
    users::note_sign_in(conn, user)?;
    audit::record(conn, Some(user), "signed in", how)
}

/// The hash holds a random salt, so the mark tells nothing of the password, and a new password voids it.
fn browser_mark(password_hash: &str) -> String {
    hex::encode(blake3::derive_key("casebook browser mark", password_hash.as_bytes()))
}
