//! Accounts, their logins and their access keys. Tokens are stored only as hashes.

use chrono::{DateTime, Utc};
use diesel::dsl::{exists, now};
use diesel::prelude::*;

use super::schema::{access_keys, logins, users};
use super::{Conn, Role};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct User {
    pub id: i32,
    pub name: String,
    pub email: String,
    pub role: Role,
}

fn key_of(name: &str) -> String {
    super::storable(&name.trim().to_lowercase())
}

/// Gives `None` when the name is taken, in any letter case.
pub fn insert(conn: &mut Conn, name: &str, email: &str, role: Role, password_hash: &str) -> QueryResult<Option<User>> {
    diesel::insert_into(users::table)
        .values((
            users::name.eq(name),
            users::name_key.eq(key_of(name)),
            users::email.eq(email),
            users::role.eq(role),
            users::password_hash.eq(password_hash),
        ))
        .on_conflict_do_nothing()
        .returning(User::as_returning())
        .get_result(conn)
        .optional()
}

pub fn by_id(conn: &mut Conn, id: i32) -> QueryResult<User> {
    users::table.find(id).select(User::as_select()).first(conn)
}

/// The user and their password's hash.
pub fn by_name(conn: &mut Conn, name: &str) -> QueryResult<Option<(User, String)>> {
    let user = users::table.filter(users::name_key.eq(key_of(name)));
    user.select((User::as_select(), users::password_hash)).first(conn).optional()
}

pub fn any_admin(conn: &mut Conn) -> QueryResult<bool> {
    diesel::select(exists(users::table.filter(users::role.eq(Role::Admin)))).get_result(conn)
}

pub fn insert_login(conn: &mut Conn, user: &User, token_hash: &[u8], expires_at: DateTime<Utc>) -> QueryResult<()> {
    diesel::delete(logins::table.filter(logins::expires_at.lt(now))).execute(conn)?;
    let login = (logins::token_hash.eq(token_hash), logins::user_id.eq(user.id), logins::expires_at.eq(expires_at));
    diesel::insert_into(logins::table).values(login).execute(conn)?;
    Ok(())
}

pub fn by_login(conn: &mut Conn, token_hash: &[u8]) -> QueryResult<Option<User>> {
    let login = logins::table.find(token_hash).filter(logins::expires_at.gt(now));
    login.inner_join(users::table).select(User::as_select()).first(conn).optional()
}

pub fn delete_login(conn: &mut Conn, token_hash: &[u8]) -> QueryResult<()> {
    diesel::delete(logins::table.find(token_hash)).execute(conn)?;
    Ok(())
}

pub fn insert_key(conn: &mut Conn, user: &User, token_hash: &[u8]) -> QueryResult<()> {
    let key = (access_keys::token_hash.eq(token_hash), access_keys::user_id.eq(user.id));
    diesel::insert_into(access_keys::table).values(key).execute(conn)?;
    Ok(())
}

pub fn by_key(conn: &mut Conn, token_hash: &[u8]) -> QueryResult<Option<User>> {
    let key = access_keys::table.filter(access_keys::token_hash.eq(token_hash));
    key.inner_join(users::table).select(User::as_select()).first(conn).optional()
}
