//! Access keys.

use super::tokens::{hash_token, new_token};
use super::{Accounts, user_named, user_numbered};
use crate::app::{AccessKey, AppError, Result, Role, User, audit};
use crate::db::{Conn, access_keys};

const PREFIX: &str = "cbk_";
const MOST_KEYS: usize = 100;

impl Accounts {
    /// For the command line.
    pub fn create_key(&self, owner: &str, name: &str) -> Result<String> {
        self.db.transaction(|conn| {
            let owner = user_named(conn, owner)?;
            Ok(insert_key(conn, None, &owner, name)?.1)
        })
    }

    /// Gives the key itself, which cannot be read again.
    pub fn create_own_key(&self, user: &User, name: &str) -> Result<(AccessKey, String)> {
        self.db.transaction(|conn| insert_key(conn, Some(user), user, name))
    }

    /// The user's own keys, or for an admin anyone's.
    pub fn keys(&self, user: &User, owner: i32) -> Result<Vec<AccessKey>> {
        self.db.transaction(|conn| {
            let owner = owner_for(conn, user, owner)?;
            Ok(access_keys::of(conn, &owner)?)
        })
    }

    pub fn revoke_key(&self, user: &User, owner: i32, id: i32) -> Result<()> {
        self.db.transaction(|conn| {
            let owner = owner_for(conn, user, owner)?;
            let name = access_keys::delete(conn, &owner, id)?
                .ok_or_else(|| AppError::NotFound(format!("{} has no such key.", owner.name)))?;
            audit::record(conn, Some(user), "key revoked", &format!("“{name}” of {}", owner.name))
        })
    }

    /// Tells our keys from the bearer tokens that a sign-in proxy passes on.
    pub fn is_key(text: &str) -> bool {
        text.starts_with(PREFIX)
    }

    pub fn user_of_key(&self, key: &str) -> Result<Option<User>> {
        Ok(access_keys::use_key(&mut *self.db.conn()?, hash_token(key).as_bytes())?)
    }
}

fn owner_for(conn: &mut Conn, user: &User, owner: i32) -> Result<User> {
    user.require(if owner == user.id { Role::Viewer } else { Role::Admin })?;
    user_numbered(conn, owner)
}

fn insert_key(conn: &mut Conn, by: Option<&User>, owner: &User, name: &str) -> Result<(AccessKey, String)> {
    owner.require(Role::Viewer)?;
    let name = name.trim();
    if name.is_empty() || name.chars().count() > 80 || name.contains(char::is_control) {
        return Err(AppError::BadInput("A key's name has 1 to 80 characters.".to_owned()));
    }
    if access_keys::of(conn, owner)?.len() >= MOST_KEYS {
        return Err(AppError::Conflict(format!("A user has at most {MOST_KEYS} keys. Revoke one first.")));
    }
    let key = format!("{PREFIX}{}", new_token());
    audit::record(conn, by, "key created", &format!("“{name}” of {}", owner.name))?;
    Ok((access_keys::insert(conn, owner, name, hash_token(&key).as_bytes())?, key))
}
