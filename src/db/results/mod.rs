//! Storing results, and the counts and rollups that follow from them.

use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Bool, Integer, Nullable, Text};

use super::{Conn, storable};
use crate::run::Outcome;

pub struct Stored {
    pub position: i32,
    /// `None` while a person is still walking the case.
    pub verdict: Option<Outcome>,
    pub duration_ms: i64,
    pub message: String,
    pub result: String,
    pub signature: Option<String>,
}

/// Makes the transactions that change results or marks take turns, since they share the rollups' rows.
pub fn lock(conn: &mut Conn) -> QueryResult<()> {
    diesel::sql_query("SELECT pg_advisory_xact_lock(hashtext('casebook results'))").execute(conn).map(drop)
}

/// Stores or replaces results, with the marks and quarantines in force, and keeps the run's counts right.
pub fn store(conn: &mut Conn, run: i64, results: &[Stored]) -> QueryResult<()> {
    let positions: Vec<i32> = results.iter().map(|it| it.position).collect();
    add(conn, include_str!("count.sql"), run, &positions, -1)?;
    diesel::sql_query(include_str!("store.sql"))
        .bind::<BigInt, _>(run)
        .bind::<Array<Integer>, _>(&positions)
        .bind::<Array<Nullable<Text>>, _>(results.iter().map(|it| it.verdict.map(Outcome::as_str)).collect::<Vec<_>>())
        .bind::<Array<BigInt>, _>(results.iter().map(|it| it.duration_ms).collect::<Vec<_>>())
        .bind::<Array<Text>, _>(results.iter().map(|it| storable(&it.message)).collect::<Vec<_>>())
        .bind::<Array<Text>, _>(results.iter().map(|it| &it.result).collect::<Vec<_>>())
        .bind::<Array<Nullable<Text>>, _>(results.iter().map(|it| it.signature.as_ref()).collect::<Vec<_>>())
        .execute(conn)?;
    add(conn, include_str!("count.sql"), run, &positions, 1)
}

/// Adds stored results to the history that outlives their run, and ends the marks of the cases that passed.
pub fn roll_up(conn: &mut Conn, run: i64, positions: &[i32], by_a_person: bool) -> QueryResult<()> {
    add(conn, include_str!("count_days.sql"), run, positions, 1)?;
    diesel::sql_query(include_str!("remember.sql"))
        .bind::<BigInt, _>(run)
        .bind::<Array<Integer>, _>(positions)
        .bind::<Bool, _>(by_a_person)
        .execute(conn)
        .map(drop)
}

/// Takes a result out of its day's counts, before it is replaced.
pub fn take_back(conn: &mut Conn, run: i64, position: i32) -> QueryResult<()> {
    add(conn, include_str!("count_days.sql"), run, &[position], -1)
}

fn add(conn: &mut Conn, statement: &str, run: i64, positions: &[i32], each: i32) -> QueryResult<()> {
    diesel::sql_query(statement)
        .bind::<BigInt, _>(run)
        .bind::<Array<Integer>, _>(positions)
        .bind::<Integer, _>(each)
        .execute(conn)
        .map(drop)
}
