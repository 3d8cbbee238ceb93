//! Sends what waits in the outbox, and tries again for about a day.

use tokio::runtime::Handle;

use crate::app::{App, Result};
use crate::db::outbox::{self, Contents, Delivery};
use crate::db::{Conn, MailState};
use crate::mail::{Message, Refusal, Server};
use crate::project::Occasion;

const MOST_TRIES: i32 = 320;

/// Seconds until the next try: a few at first, and never more than five minutes.
fn pause_after(tries: i32) -> i32 {
    (1 + tries * tries / 2).min(300)
}

impl App {
    /// The mail leaves within a second of the transaction's end. Its body is kept, encrypted, only until then.
    pub fn queue_mail(&self, conn: &mut Conn, message: Message) -> Result<()> {
        let sealed = self.vault.seal(&serde_json::to_string(&message)?);
        Ok(outbox::add(conn, &message.to, &Contents::Message(&sealed))?)
    }

    /// False when no mail is due.
    pub(in crate::app) fn send_next_mail(&self, runtime: &Handle) -> Result<bool> {
        let batch = outbox::next_due(&mut *self.db.conn()?)?;
        let Some(first) = batch.first() else { return Ok(false) };
        let to = batch.iter().map(|delivery| delivery.recipient.clone()).collect();
        let outcomes = match self.letter_of(first) {
            Ok(None) => {
                let conn = &mut *self.db.conn()?;
                batch.iter().try_for_each(|delivery| outbox::tried(conn, delivery.id, MailState::Unneeded, "", 0))?;
                return Ok(true);
            }
            Ok(Some((message, server))) => {
                let message = Message { to, ..message };
                let sending = self.stopping.run_until_cancelled(server.send(&message));
                let Some(outcomes) = runtime.block_on(sending) else { return Ok(false) };
                outcomes
            }
            Err(error) => vec![Err(Refusal::for_now(error)); batch.len()],
        };
        self.db.transaction(|conn| {
            batch.iter().zip(outcomes).try_for_each(|(delivery, outcome)| record(conn, delivery, outcome))
        })?;
        Ok(true)
    }

    /// `None` for a report that its run gives no occasion for.
    fn letter_of(&self, delivery: &Delivery) -> Result<Option<(Message, Server)>> {
        let message = match delivery.run_id {
            Some(run) => self.report_message(run, Occasion::named(&delivery.occasion).unwrap_or_default())?,
            None => Some(serde_json::from_str(&self.vault.open(delivery.content.as_deref().unwrap_or_default())?)?),
        };
        message.map(|message| Ok((message, self.mail_server()?))).transpose()
    }
}

fn record(conn: &mut Conn, delivery: &Delivery, outcome: Result<(), Refusal>) -> Result<()> {
    let tries = delivery.attempts + 1;
    let (state, error, pause) = match outcome {
        Ok(()) => (MailState::Sent, String::new(), 0),
        Err(refusal) if refusal.is_final || tries >= MOST_TRIES => (MailState::Failed, refusal.reason, 0),
        Err(refusal) => (MailState::Waiting, refusal.reason, pause_after(tries)),
    };
    if error != delivery.error && !error.is_empty() {
        tracing::warn!("cannot send mail to {}: {error}", delivery.recipient);
    }
    Ok(outbox::tried(conn, delivery.id, state, &error, pause)?)
}
