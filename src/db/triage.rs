//! Marks on failures, and quarantines.

use chrono::{DateTime, NaiveDate, Utc};
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Text};
use serde::Serialize;
use utoipa::ToSchema;

use super::schema::{cases, marks, quarantines};
use super::{Cause, Conn};

#[derive(Debug, Clone, PartialEq, Queryable, Selectable, Insertable, AsChangeset, Serialize, ToSchema)]
#[diesel(table_name = marks, treat_none_as_null = true)]
pub struct Mark {
    pub cause: Cause,
    pub assignee: Option<String>,
    pub note: String,
    pub jira: Option<String>,
    pub marked_by: String,
    pub marked_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Queryable, Selectable, Serialize, ToSchema)]
#[diesel(table_name = quarantines)]
pub struct Quarantine {
    #[diesel(select_expression = cases::file)]
    pub file: String,
    /// Its key, if it is one of several cases in the file.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub member: String,
    pub reason: String,
    /// In UTC.
    #[serde(rename = "until")]
    pub last_day: NaiveDate,
    pub set_by: String,
}

/// Gives a run's failures with this signature the mark, which replaces the mark `replaced` wherever that stands.
pub fn mark(conn: &mut Conn, run: i64, signature: &str, mark: &Mark, replaced: Option<i64>) -> QueryResult<()> {
    let id: i64 = match replaced {
        Some(id) => diesel::update(marks::table.find(id)).set(mark).returning(marks::id).get_result(conn)?,
        None => diesel::insert_into(marks::table).values(mark).returning(marks::id).get_result(conn)?,
    };
    diesel::sql_query(include_str!("spread_mark.sql"))
        .bind::<BigInt, _>(run)
        .bind::<Text, _>(signature)
        .bind::<BigInt, _>(id)
        .execute(conn)
        .map(drop)
}

pub fn unmark(conn: &mut Conn, ids: &[i64]) -> QueryResult<()> {
    diesel::delete(marks::table.filter(marks::id.eq_any(ids))).execute(conn).map(drop)
}

pub fn marks(conn: &mut Conn, ids: &[i64]) -> QueryResult<Vec<(i64, Mark)>> {
    marks::table.filter(marks::id.eq_any(ids)).select((marks::id, Mark::as_select())).load(conn)
}

pub fn quarantine(
    conn: &mut Conn,
    (case_id, member): (i64, &str),
    reason: &str,
    last_day: NaiveDate,
    by: &str,
) -> QueryResult<()> {
    let terms = (quarantines::reason.eq(reason), quarantines::last_day.eq(last_day), quarantines::set_by.eq(by));
    diesel::insert_into(quarantines::table)
        .values((quarantines::case_id.eq(case_id), quarantines::member.eq(member), terms))
        .on_conflict((quarantines::case_id, quarantines::member))
        .do_update()
        .set(terms)
        .execute(conn)
        .map(drop)
}

/// False when the case was not in quarantine.
pub fn release(conn: &mut Conn, case: (i64, &str)) -> QueryResult<bool> {
    Ok(diesel::delete(quarantines::table.find(case)).execute(conn)? == 1)
}

/// Those in force, of one case or of all; the first to expire comes first.
pub fn quarantined(conn: &mut Conn, case: Option<(i64, &str)>) -> QueryResult<Vec<Quarantine>> {
    let (lowest, highest) = case.map_or((0, i64::MAX), |(id, _)| (id, id));
    let mut found: Vec<Quarantine> = quarantines::table
        .inner_join(cases::table)
        .filter(quarantines::case_id.between(lowest, highest))
        .filter(quarantines::last_day.ge(Utc::now().date_naive()))
        .filter(cases::trashed_at.is_null())
        .order((quarantines::last_day, cases::file))
        .select(Quarantine::as_select())
        .load(conn)?;
    // One on a whole file covers each of its cases.
    found.retain(|it| case.is_none_or(|(_, member)| it.member.is_empty() || it.member == member));
    Ok(found)
}
