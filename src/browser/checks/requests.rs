//! Checking that the page made a request.

use std::time::Duration;

use humantime::format_duration;

use crate::browser::journal::{Answer, Exchange};
use crate::browser::locate::nearest;
use crate::browser::state::State;
use crate::browser::target::Clock;
use crate::browser::{Address, Done, Error, Page, Result};
use crate::case::measures::Status;

impl Page {
    /// Only requests since the last action count. Without `status`, any answer below 400 does.
    pub async fn expect_request(
        &self,
        method: Option<&str>,
        address: Address<'_>,
        status: Option<Status>,
        timeout: Duration,
    ) -> Result<Done> {
        let is_meant = |it: &&Exchange| {
            method.is_none_or(|method| method.eq_ignore_ascii_case(&it.method)) && address.fits(&it.url)
        };
        let is_right = |it: &Exchange| match it.answer {
            Answer::Status(code) => status.map_or(code < 400, |status| status.admits(code)),
            _ => false,
        };
        let was_made = |state: &State| state.journal.since_last_action().filter(is_meant).any(is_right);
        if self.wait_until(Clock::start(timeout).end(), was_made).await? {
            return Ok(Done::default());
        }
        let request = [method.unwrap_or_default(), address.written].join(" ").trim().to_owned();
        let expected = format!("{request}: {}", status.map_or("below 400".into(), |status| status.to_string()));
        let time = format_duration(timeout);
        Err(self.look(|State { journal, .. }| {
            if let Some(exchange) = journal.since_last_action().rfind(is_meant) {
                let message = format!("The request {request} was made, but did not get that answer within {time}.");
                return Error::failed(message, expected, exchange.to_string());
            }
            let others: Vec<String> = journal.since_last_action().map(Exchange::to_string).collect();
            let found = match journal.exchanges.iter().rfind(is_meant) {
                Some(earlier) => format!("only before that action: {earlier}"),
                None => format!("{} other requests", others.len()),
            };
            let message = format!("The page made no request {request} since the last action, after {time}.");
            Error::failed(message, expected, found).near(nearest(&request, others))
        }))
    }
}
