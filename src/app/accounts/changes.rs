//! Changing an account: by its user, by an admin, or from the command line.

use std::time::Instant;

use serde::Deserialize;
use utoipa::ToSchema;

use super::sign_in::{Login, new_login};
use super::throttle::Counted;
use super::tokens::{hash_password, password_fits};
use super::{Accounts, checked_email, user_named, user_numbered};
use crate::app::{Account, AppError, Result, Role, User, audit};
use crate::db::{Conn, logins, password_links, users};

/// What is left out stays as it is.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChange {
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub email: Option<String>,
}

impl Accounts {
    pub fn all(&self, admin: &User) -> Result<Vec<Account>> {
        admin.require(Role::Admin)?;
        Ok(users::accounts(&mut *self.db.conn()?)?)
    }

    /// The user's own account, or for an admin anyone's.
    pub fn account(&self, user: &User, id: i32) -> Result<Account> {
        user.require(if id == user.id { Role::Viewer } else { Role::Admin })?;
        users::account(&mut *self.db.conn()?, id)?
            .ok_or_else(|| AppError::NotFound(format!("There is no user number {id}.")))
    }

    pub fn change(&self, admin: &User, id: i32, change: &AccountChange) -> Result<()> {
        self.db.transaction(|conn| {
            users::take_turn(conn)?;
            // They may have lost the role while they waited for their turn.
            users::by_id(conn, admin.id)?.require(Role::Admin)?;
            apply(conn, Some(admin), id, change)
        })
    }

    /// For the command line.
    pub fn set_role(&self, name: &str, role: Role) -> Result<()> {
        self.db.transaction(|conn| {
            users::take_turn(conn)?;
            let id = user_named(conn, name)?.id;
            apply(conn, None, id, &AccountChange { role: Some(role), ..AccountChange::default() })
        })
    }

    /// Whoever reads a user's mail can reset their password, so this needs the password too, if there is one.
    pub fn change_email(&self, user: &User, email: &str, password: &str) -> Result<()> {
        if self.account(user, user.id)?.has_password {
            self.confirm(user, password)?;
        }
        self.db.transaction(|conn| set_email(conn, Some(user), user, email))
    }

    /// Ends all of the user's logins, and gives a new one.
    pub fn change_password(&self, user: &User, current: &str, new: &str) -> Result<Login> {
        self.confirm(user, current)?;
        let hash = hash_password(new)?;
        self.db.transaction(|conn| {
            replace_password(conn, user, &hash)?;
            audit::record(conn, Some(user), "password changed", &user.name)?;
            new_login(conn, user)
        })
    }

    /// For the command line: the way back in, so it enables the account too.
    pub fn set_password(&self, name: &str, password: &str) -> Result<User> {
        let hash = hash_password(password)?;
        self.db.transaction(|conn| {
            users::take_turn(conn)?;
            let user = user_named(conn, name)?;
            replace_password(conn, &user, &hash)?;
            audit::record(conn, None, "password changed", &format!("{}, from the command line", user.name))?;
            apply(conn, None, user.id, &AccountChange { disabled: Some(false), ..AccountChange::default() })?;
            Ok(user)
        })
    }

    fn confirm(&self, user: &User, password: &str) -> Result<()> {
        let counted = [Counted::Confirmation(user.id)];
        self.throttle.take(&counted, Instant::now())?;
        let hash = users::hold_password(&mut *self.db.conn()?, user)?;
        if !password_fits(password, &hash) {
            return Err(AppError::BadInput("The current password is wrong.".to_owned()));
        }
        self.throttle.give_back(&counted);
        Ok(())
    }
}

/// The caller has taken its turn, so two admins cannot remove each other at once.
fn apply(conn: &mut Conn, by: Option<&User>, id: i32, change: &AccountChange) -> Result<()> {
    let user = user_numbered(conn, id)?;
    let (role, disabled) = (change.role.unwrap_or(user.role), change.disabled.unwrap_or(user.disabled));
    users::set_standing(conn, &user, role, disabled)?;
    if user.can(Role::Admin) && (disabled || role != Role::Admin) && !users::any_admin(conn)? {
        return Err(AppError::Conflict(format!(
            "{} is the last admin who can sign in. Make someone else an admin first.",
            user.name
        )));
    }
    if role != user.role {
        audit::record(conn, by, "role changed", &format!("{} from {} to {role}", user.name, user.role))?;
    }
    if disabled != user.disabled {
        logins::delete_all(conn, &user)?;
        password_links::delete_all(conn, &user)?;
        audit::record(conn, by, if disabled { "user disabled" } else { "user enabled" }, &user.name)?;
    }
    change.email.as_deref().map_or(Ok(()), |email| set_email(conn, by, &user, email))
}

fn set_email(conn: &mut Conn, by: Option<&User>, user: &User, email: &str) -> Result<()> {
    let email = checked_email(email)?;
    if email == user.email {
        return Ok(());
    }
    users::set_email(conn, user, email)?;
    // They went to the old address.
    password_links::delete_all(conn, user)?;
    audit::record(conn, by, "email changed", &format!("{} from “{}” to “{email}”", user.name, user.email))
}

pub(super) fn replace_password(conn: &mut Conn, user: &User, hash: &str) -> Result<()> {
    users::set_password(conn, user, hash)?;
    logins::delete_all(conn, user)?;
    Ok(password_links::delete_all(conn, user)?)
}
