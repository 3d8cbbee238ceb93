//! Access keys, stored only as hashes.

use chrono::{DateTime, TimeDelta, Utc};
use diesel::prelude::*;

use super::Conn;
use super::schema::{access_keys, users};
use super::users::User;

#[derive(Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
pub struct AccessKey {
    pub id: i32,
    pub name: String,
    pub created_at: DateTime<Utc>,
    /// To within a minute.
    pub used_at: Option<DateTime<Utc>>,
}

pub fn insert(conn: &mut Conn, user: &User, name: &str, token_hash: &[u8]) -> QueryResult<AccessKey> {
    let key = (access_keys::token_hash.eq(token_hash), access_keys::user_id.eq(user.id), access_keys::name.eq(name));
    diesel::insert_into(access_keys::table).values(key).returning(AccessKey::as_returning()).get_result(conn)
}

pub fn of(conn: &mut Conn, user: &User) -> QueryResult<Vec<AccessKey>> {
    let keys = access_keys::table.filter(access_keys::user_id.eq(user.id));
    keys.select(AccessKey::as_select()).order(access_keys::id).load(conn)
}

/// Gives the key's name, if the user had it.
pub fn delete(conn: &mut Conn, user: &User, id: i32) -> QueryResult<Option<String>> {
    let key = access_keys::table.find(id).filter(access_keys::user_id.eq(user.id));
    diesel::delete(key).returning(access_keys::name).get_result(conn).optional()
}

/// The key's user, unless disabled. The use is written down once a minute, so that reading stays reading.
pub fn use_key(conn: &mut Conn, token_hash: &[u8]) -> QueryResult<Option<User>> {
    let key = access_keys::table.filter(access_keys::token_hash.eq(token_hash));
    let usable = key.inner_join(users::table).filter(users::disabled.eq(false));
    let found: Option<(User, Option<DateTime<Utc>>)> =
        usable.select((User::as_select(), access_keys::used_at)).first(conn).optional()?;
    let Some((user, used_at)) = found else { return Ok(None) };
    if used_at.is_none_or(|at| Utc::now() - at > TimeDelta::minutes(1)) {
        diesel::update(key).set(access_keys::used_at.eq(Utc::now())).execute(conn)?;
    }
    Ok(Some(user))
}
