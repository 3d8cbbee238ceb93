//! Users: adding them, and the first admin.

mod changes;
mod keys;
mod links;
mod sign_in;
mod throttle;
mod tokens;

use std::sync::OnceLock;

use parking_lot::Mutex;

pub use changes::AccountChange;
pub use links::{Invitation, PasswordLink};
pub(super) use sign_in::SIGN_IN_REFUSED;
pub use sign_in::{Attempt, LOGIN_LIFETIME, Login};
pub use tokens::SHORTEST_PASSWORD;
pub(super) use tokens::new_token;
use tokens::{hash_password, hash_token};

use super::{AppError, Result, Role, User, audit};
use crate::db::{Conn, Db, users};

pub struct NewUser<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub password: &'a str,
}

pub struct Accounts {
    db: Db,
    /// The hash of the one-time token that creates the first admin.
    setup: Mutex<Option<blake3::Hash>>,
    throttle: throttle::Throttle,
    /// Read from the database when it is first needed.
    proxy_secret: OnceLock<String>,
}

impl User {
    pub fn can(&self, role: Role) -> bool {
        !self.disabled && self.role >= role
    }

    pub fn require(&self, role: Role) -> Result<()> {
        let refusal = || match self.disabled {
            true => format!("The account {} is disabled. An admin can enable it.", self.name),
            false => format!("This needs the {role} role, and you are signed in as {}.", self.role),
        };
        self.can(role).then_some(()).ok_or_else(|| AppError::Forbidden(refusal()))
    }
}

impl Accounts {
    pub fn new(db: Db) -> Self {
        Self { db, setup: Mutex::new(None), throttle: throttle::Throttle::default(), proxy_secret: OnceLock::new() }
    }

    /// For whoever runs the command line, who holds the database anyway.
    pub fn add_user(&self, new: &NewUser<'_>, role: Role) -> Result<User> {
        let hash = hash_password(new.password)?;
        self.db.transaction(|conn| {
            let user = insert_user(conn, new.name, new.email, role, &hash)?;
            audit::record(conn, None, "user added", &format!("{} as {role}", user.name))?;
            Ok(user)
        })
    }

    /// For work that has waited in a queue, since its user may have lost the role meanwhile.
    pub(super) fn require_of(&self, name: &str, role: Role) -> Result<()> {
        user_named(&mut *self.db.conn()?, name)?.require(role)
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

    /// Creates the first admin and signs them in.
    pub fn finish_setup(&self, token: &str, new: &NewUser<'_>) -> Result<Login> {
        let mut offered = self.setup.lock();
        self.check_setup_against(*offered, token)?;
        let admin = self.add_user(new, Role::Admin)?;
        *offered = None;
        self.db.transaction(|conn| sign_in::start_login(conn, &admin, "With the first admin's link"))
    }
}

/// An empty hash makes a user without a password.
fn insert_user(conn: &mut Conn, name: &str, email: &str, role: Role, password_hash: &str) -> Result<User> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > 80 || name.contains(|c: char| c.is_control() || matches!(c, '<' | '>'))
    {
        return Err(AppError::BadInput("A name has 1 to 80 characters, and no < or >.".to_owned()));
    }
    users::insert(conn, name, checked_email(email)?, role, password_hash)?
        .ok_or_else(|| AppError::Conflict(format!("There is a user named {name} already.")))
}

/// Empty means none.
fn checked_email(email: &str) -> Result<&str> {
    match email.trim() {
        email if email.is_empty() || email.parse::<lettre::Address>().is_ok() => Ok(email),
        _ => Err(AppError::BadInput("An email address looks like name@example.com.".to_owned())),
    }
}

fn user_named(conn: &mut Conn, name: &str) -> Result<User> {
    let found = users::by_name(conn, name)?.map(|(user, _)| user);
    found.ok_or_else(|| AppError::NotFound(format!("There is no user named {name}.")))
}

/// Holds the user's row until the transaction ends.
fn user_numbered(conn: &mut Conn, id: i32) -> Result<User> {
    users::hold(conn, id)?.ok_or_else(|| AppError::NotFound(format!("There is no user number {id}.")))
}
