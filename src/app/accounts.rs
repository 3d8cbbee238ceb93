//! Users, signing in, and access keys.

use std::sync::LazyLock;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use chrono::{TimeDelta, Utc};
use parking_lot::Mutex;

use super::{AppError, Result, Role, User};
use crate::db::{Db, users};

pub const LOGIN_LIFETIME: TimeDelta = TimeDelta::days(14);
pub const SHORTEST_PASSWORD: usize = 8;

/// Each hash takes 19 MiB, so they take turns.
static HASHING: Mutex<()> = Mutex::new(());

pub struct NewUser<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub password: &'a str,
}

pub struct Accounts {
    db: Db,
    /// The hash of the one-time token that creates the first admin.
    setup: Mutex<Option<blake3::Hash>>,
}

impl User {
    pub fn can(&self, role: Role) -> bool {
        self.role >= role
    }

    pub fn require(&self, role: Role) -> Result<()> {
        let refusal =
            || AppError::Forbidden(format!("This needs the {role} role, and you are signed in as {}.", self.role));
        self.can(role).then_some(()).ok_or_else(refusal)
    }
}

impl Accounts {
    pub fn new(db: Db) -> Self {
        Self { db, setup: Mutex::new(None) }
    }

    /// For whoever runs the command line, who holds the database anyway.
    pub fn add_user(&self, new: &NewUser<'_>, role: Role) -> Result<User> {
        let (name, email) = (new.name.trim(), new.email.trim());
        let refuse = |message: &str| Err(AppError::BadInput(message.to_owned()));
        if name.is_empty()
            || name.chars().count() > 80
            || name.contains(|c: char| c.is_control() || matches!(c, '<' | '>'))
        {
            return refuse("A name has 1 to 80 characters, and no < or >.");
        }
        let is_odd = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '<' | '>' | ',');
        if !email.is_empty() && (!email.trim_matches('@').contains('@') || email.contains(is_odd)) {
            return refuse("An email address looks like name@example.com.");
        }
        if new.password.chars().count() < SHORTEST_PASSWORD {
            return refuse(&format!("A password has at least {SHORTEST_PASSWORD} characters."));
        }
        let hash = hash_password(new.password)?;
        users::insert(&mut *self.db.conn()?, name, email, role, &hash)?
            .ok_or_else(|| AppError::Conflict(format!("There is a user named {name} already.")))
    }

    /// A token for the link that creates the first admin, unless there is one.
    pub fn offer_setup(&self) -> Result<Option<String>> {
        let token = (!self.has_admin()?).then(new_token);
        *self.setup.lock() = token.as_deref().map(hash_token);
        Ok(token)
    }

    pub fn has_admin(&self) -> Result<bool> {
        Ok(users::any_admin(&mut *self.db.conn()?)?)
    }

    pub fn check_setup(&self, token: &str) -> Result<()> {
        self.check_setup_against(*self.setup.lock(), token)
    }

    fn check_setup_against(&self, offered: Option<blake3::Hash>, token: &str) -> Result<()> {
        if offered == Some(hash_token(token)) && !self.has_admin()? {
            return Ok(());
        }
        Err(AppError::Forbidden(
            "This link has been used, or the server has restarted and printed a new one.".to_owned(),
        ))
    }

    /// Creates the first admin and gives their login's token.
    pub fn finish_setup(&self, token: &str, new: &NewUser<'_>) -> Result<String> {
        let mut offered = self.setup.lock();
        self.check_setup_against(*offered, token)?;
        let admin = self.add_user(new, Role::Admin)?;
        *offered = None;
        self.start_login(&admin)
    }

    /// The new login's token, or `None` when the name or the password is wrong.
    pub fn sign_in(&self, name: &str, password: &str) -> Result<Option<String>> {
        // An unknown name costs as much as a wrong password, so that timing does not tell them apart.
        static DECOY: LazyLock<String> = LazyLock::new(|| hash_password(&new_token()).unwrap_or_default());
        let found = users::by_name(&mut *self.db.conn()?, name)?;
        let hash = found.as_ref().map_or_else(|| DECOY.as_str(), |(_, hash)| hash);
        let is_right = PasswordHash::new(hash).is_ok_and(|hash| {
            let _turn = HASHING.lock();
            Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()
        });
        found.filter(|_| is_right).map(|(user, _)| self.start_login(&user)).transpose()
    }

    fn start_login(&self, user: &User) -> Result<String> {
        let token = new_token();
        users::insert_login(&mut *self.db.conn()?, user, hash_token(&token).as_bytes(), Utc::now() + LOGIN_LIFETIME)?;
        Ok(token)
    }

    pub fn sign_out(&self, token: &str) -> Result<()> {
        Ok(users::delete_login(&mut *self.db.conn()?, hash_token(token).as_bytes())?)
    }

    pub fn user_of_login(&self, token: &str) -> Result<Option<User>> {
        Ok(users::by_login(&mut *self.db.conn()?, hash_token(token).as_bytes())?)
    }

    /// For the command line, as [`Self::add_user`] is.
    pub fn create_key(&self, name: &str) -> Result<String> {
        let conn = &mut *self.db.conn()?;
        let (user, _) =
            users::by_name(conn, name)?.ok_or_else(|| AppError::NotFound(format!("There is no user named {name}.")))?;
        let key = format!("cbk_{}", new_token());
        users::insert_key(conn, &user, hash_token(&key).as_bytes())?;
        Ok(key)
    }

    pub fn user_of_key(&self, key: &str) -> Result<Option<User>> {
        Ok(users::by_key(&mut *self.db.conn()?, hash_token(key).as_bytes())?)
    }
}

fn hash_password(password: &str) -> Result<String> {
    let _turn = HASHING.lock();
    Ok(Argon2::default()
        .hash_password(password.as_bytes())
        .map_err(|error| anyhow!("cannot hash a password: {error}"))?
        .to_string())
}

pub(super) fn new_token() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// Tokens are long and random, so a fast hash protects them. Its comparison takes constant time.
fn hash_token(token: &str) -> blake3::Hash {
    blake3::hash(token.as_bytes())
}
