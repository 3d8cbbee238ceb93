//! Small named values of the installation.

use diesel::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::schema::settings;
use super::{Conn, QueryError};

pub fn get<T: DeserializeOwned>(conn: &mut Conn, name: &str) -> QueryResult<Option<T>> {
    let value: Option<serde_json::Value> = settings::table.find(name).select(settings::value).first(conn).optional()?;
    value.map(serde_json::from_value).transpose().map_err(|error| QueryError::DeserializationError(error.into()))
}

pub fn set(conn: &mut Conn, name: &str, value: &impl Serialize) -> QueryResult<()> {
    let value = serde_json::to_value(value).map_err(|error| QueryError::SerializationError(error.into()))?;
    diesel::insert_into(settings::table)
        .values((settings::name.eq(name), settings::value.eq(&value)))
        .on_conflict(settings::name)
        .do_update()
        .set(settings::value.eq(&value))
        .execute(conn)?;
    Ok(())
}
