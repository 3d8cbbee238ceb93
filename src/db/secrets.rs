//! Stored secrets, each of one environment. Only the vault can read their values.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::Conn;
use super::schema::secrets;

#[derive(Debug, Clone, Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(primary_key(environment, name))]
pub struct Secret {
    pub environment: String,
    pub name: String,
    pub sealed: String,
    pub set_by: String,
    pub set_at: DateTime<Utc>,
}

pub fn all(conn: &mut Conn) -> QueryResult<Vec<Secret>> {
    secrets::table.order((secrets::environment, secrets::name)).select(Secret::as_select()).load(conn)
}

pub fn of_environment(conn: &mut Conn, environment: &str) -> QueryResult<Vec<Secret>> {
    secrets::table.filter(secrets::environment.eq(environment)).select(Secret::as_select()).load(conn)
}

/// The secret of this name in each environment that has one.
pub fn named(conn: &mut Conn, name: &str) -> QueryResult<Vec<Secret>> {
    secrets::table.filter(secrets::name.eq(name)).select(Secret::as_select()).load(conn)
}

pub fn put(conn: &mut Conn, secret: &Secret) -> QueryResult<()> {
    let insert = diesel::insert_into(secrets::table).values(secret);
    insert.on_conflict((secrets::environment, secrets::name)).do_update().set(secret).execute(conn)?;
    Ok(())
}

/// False when there was none.
pub fn delete(conn: &mut Conn, environment: &str, name: &str) -> QueryResult<bool> {
    Ok(diesel::delete(secrets::table.find((super::storable(environment), super::storable(name)))).execute(conn)? == 1)
}
