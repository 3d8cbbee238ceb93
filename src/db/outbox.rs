//! Mail that waits to be sent, and what became of it.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::schema::{outbox, runs};
use super::{Conn, MailState, Status, storable};

/// A mail for one recipient.
#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = outbox)]
pub struct Delivery {
    pub id: i64,
    pub batch: i64,
    pub recipient: String,
    pub run_id: Option<i64>,
    pub occasion: String,
    pub content: Option<String>,
    pub state: MailState,
    pub attempts: i32,
    pub error: String,
    pub due_at: DateTime<Utc>,
}

pub enum Contents<'a> {
    Message(&'a str),
    Report { run: i64, occasion: &'a str },
}

pub fn add(conn: &mut Conn, recipients: &[String], contents: &Contents<'_>) -> QueryResult<()> {
    let (content, run, occasion) = match *contents {
        Contents::Message(content) => (Some(content), None, "always"),
        Contents::Report { run, occasion } => (None, Some(run), occasion),
    };
    let batch: i64 = rand::random();
    let row = |recipient: &String| {
        (
            outbox::batch.eq(batch),
            outbox::recipient.eq(storable(recipient)),
            outbox::run_id.eq(run),
            outbox::occasion.eq(occasion),
            outbox::content.eq(content),
        )
    };
    diesel::insert_into(outbox::table).values(recipients.iter().map(row).collect::<Vec<_>>()).execute(conn)?;
    Ok(())
}

/// The waiting rows of the batch that has been due longest. A report is not due before its run has ended.
pub fn next_due(conn: &mut Conn) -> QueryResult<Vec<Delivery>> {
    let waiting = outbox::table.filter(outbox::state.eq(MailState::Waiting));
    let unfinished = runs::table.filter(runs::status.ne(Status::Done)).select(runs::id.nullable());
    let due = waiting
        .filter(outbox::due_at.le(diesel::dsl::now))
        .filter(outbox::run_id.is_null().or(outbox::run_id.ne_all(unfinished)));
    let Some(batch) = due.order(outbox::due_at).select(outbox::batch).first::<i64>(conn).optional()? else {
        return Ok(Vec::new());
    };
    waiting.filter(outbox::batch.eq(batch)).order(outbox::id).select(Delivery::as_select()).load(conn)
}

/// Records a try. `pause` is the time until the next one, for a mail that still waits.
pub fn tried(conn: &mut Conn, id: i64, state: MailState, error: &str, pause: i32) -> QueryResult<()> {
    use diesel::dsl::{IntervalDsl, now};
    let at = now.into_sql::<diesel::sql_types::Timestamptz>() + pause.seconds();
    let erase = (state != MailState::Waiting).then_some(outbox::content.eq(None::<String>));
    diesel::update(outbox::table.find(id))
        .set((
            outbox::state.eq(state),
            outbox::error.eq(storable(error)),
            outbox::attempts.eq(outbox::attempts + 1),
            outbox::due_at.eq(at),
            erase,
        ))
        .execute(conn)?;
    Ok(())
}

/// Makes all waiting mail due, as after a change of the settings.
pub fn hurry(conn: &mut Conn) -> QueryResult<()> {
    let waiting = outbox::table.filter(outbox::state.eq(MailState::Waiting));
    diesel::update(waiting).set(outbox::due_at.eq(diesel::dsl::now)).execute(conn)?;
    Ok(())
}

pub fn of_run(conn: &mut Conn, run: i64) -> QueryResult<Vec<Delivery>> {
    outbox::table.filter(outbox::run_id.eq(run)).order(outbox::id).select(Delivery::as_select()).load(conn)
}

/// The latest mail that has been tried and has not arrived.
pub fn troubled(conn: &mut Conn, limit: i64) -> QueryResult<Vec<Delivery>> {
    let troubled = outbox::table.filter(outbox::error.ne(""));
    troubled.order(outbox::id.desc()).limit(limit).select(Delivery::as_select()).load(conn)
}
