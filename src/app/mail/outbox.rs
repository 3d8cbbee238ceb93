//! Sends what waits in the outbox, and tries again for about a day.

use tokio::runtime::Handle;

use crate::app::{App, Result};
use crate::db::outbox::{self, Contents, Delivery};
use crate::db::{Conn, MailState};
use crate::mail::{Message, Refusal};

const MOST_TRIES: i32 = 320;

/// Seconds until the next try: a few at first, and never more than five minutes.
fn pause_after(tries: i32) -> i32 {
    (1 + tries * tries / 2).min(300)
}

impl App {
    /// The mail leaves within a second of the transaction's end. Its body is kept only until then.
    pub fn queue_mail(&self, conn: &mut Conn, message: Message) -> Result<()> {
        Ok(outbox::add(conn, &message.to, &Contents::Message(&serde_json::to_string(&message)?))?)
    }

    /// False when no mail is due.
    pub(in crate::app) fn send_next_mail(&self, runtime: &Handle) -> Result<bool> {
        let batch = outbox::next_due(&mut *self.db.conn()?)?;
        let Some(first) = batch.first() else { return Ok(false) };
        let to = batch.iter().map(|delivery| delivery.recipient.clone()).collect();
        let outcomes = match self.message_of(first).and_then(|message| Ok((message, self.mail_server()?))) {
            Ok((message, server)) => {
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

    fn message_of(&self, delivery: &Delivery) -> anyhow::Result<Message> {
        Ok(serde_json::from_str(delivery.content.as_deref().unwrap_or_default())?)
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
