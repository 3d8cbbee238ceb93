//! Whether a login that was just sent has worked. A form that has gone does not prove it: so has one on an error page.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use tokio::time::{Instant, sleep};

use crate::browser::journal::Answer;
use crate::browser::page::TICK;
use crate::browser::target::Clock;
use crate::browser::{Done, Error, Page, Result, Target};

/// A page that stays where it is may show a spinner first, and its form again afterwards.
const HOLD: Duration = Duration::from_millis(1200);
/// A longer page may well tell of someone's failed login.
const LONGEST_ERROR_PAGE: usize = 600;
const LOGIN_FIELDS: &str = "css=input[autocomplete~=username], input[autocomplete~=current-password]";
const EXPECTED: &str = "a page after the login";

static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let (bad, what) = ("(invalid|incorrect|wrong|bad|unknown)", "(user ?name|user|e-?mail|login|password|credentials)");
    let failed = "(log ?in|sign.?in|authentication) (failed|error)|account (is |was |has been )?(locked|disabled)";
    Regex::new(&format!(r"(?i)\b({bad} {what}|{what} ((is|are|was) )?{bad}|{failed})\b")).expect("the pattern is valid")
});
static INVITATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(log|sign)[ -]?(in|on)\b").expect("the pattern is valid"));

impl Page {
    pub async fn expect_login(&self, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        let mut gone_since = None;
        loop {
            self.let_start(clock, true).await?;
            self.let_settle(clock).await?;
            if let Some(refusal) = self.refusal_of_login() {
                return Err(Error::failed("The server refused the login.", EXPECTED, refusal));
            }
            // Each frame gives its address, then its text.
            let lines = self.lines("content", None, clock).await?;
            let text = lines.iter().skip(1).step_by(2).cloned().collect::<Vec<_>>().join(" ");
            let asks_password = self.shows_any("css=input[type=password]").await?;
            let has_form = asks_password && INVITATION.is_match(&text) || self.shows_any(LOGIN_FIELDS).await?;
            let may_complain = has_form || asks_password || text.len() <= LONGEST_ERROR_PAGE;
            if let Some(complaint) = COMPLAINT.find(&text).filter(|_| may_complain) {
                return Err(Error::failed("The login was refused.", EXPECTED, format!("“{}”", complaint.as_str())));
            }
            let has_left = self.look(|state| state.has_moved || state.fresh_since.is_some());
            let is_gone = !has_form && !text.trim().is_empty() && (has_left || !asks_password);
            gone_since = is_gone.then(|| gone_since.unwrap_or_else(Instant::now));
            if gone_since.is_some_and(|since| has_left || since.elapsed() >= HOLD.min(timeout / 2)) {
                let doubt =
                    "The page asks for a password, so it may be the login form again. Check a text of it instead.";
                return if asks_password { Err(Error::Undecided(doubt.into())) } else { Ok(Done::default()) };
            }
            if clock.is_over() && !is_gone {
                let found = if text.trim().is_empty() { "a blank page" } else { "the login form" };
                return Err(Error::failed("The login did not lead to another page.", EXPECTED, found));
            }
            sleep(4 * TICK).await;
        }
    }

    /// The request that sent the login is the first with a body, or else the first of all.
    fn refusal_of_login(&self) -> Option<String> {
        self.look(|state| {
            let answered = || state.journal.since_last_action().filter(|it| matches!(it.answer, Answer::Status(_)));
            let sent = answered().find(|it| !["GET", "OPTIONS"].contains(&it.method.as_str())).or(answered().next());
            match sent.filter(|it| matches!(it.answer, Answer::Status(400..))) {
                Some(exchange) => Some(exchange.to_string()),
                None => {
                    (state.fresh_since.is_some() && state.status >= 400).then(|| format!("status {}", state.status))
                }
            }
        })
    }

    async fn shows_any(&self, selector: &str) -> Result<bool> {
        match self.expect_state(Target::from(selector).nth(1).timeout(Duration::ZERO), "visible").await {
            Err(Error::Failed(_)) => Ok(false),
            other => other.map(|_| true),
        }
    }
}
