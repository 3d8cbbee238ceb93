//! What a case knows of one user's page.

use super::absence::Wiped;
use super::agent::{Exchange, OpenAnswer};
use super::logins::Proof;
use super::server::Jar;
use super::{Judged, Judgement};
use crate::browser::Page;
use crate::case::Command;
use crate::case::catalogue::{Family, Op, page::Op as OnPage, server::Op as Server};
use crate::run::Outcome;

/// The page is made by the first step that needs it.
#[derive(Default)]
pub(super) struct Session {
    pub page: Option<Page>,
    pub jar: Jar,
    pub has_opened: bool,
    /// The addresses of its `open` steps, until it does more than open and check.
    pub opened: Vec<String>,
    pub has_acted: bool,
    /// Its last step was a check of the page, which held.
    pub was_checked: bool,
    /// The checks that have passed since it last acted, as far as they can be made again.
    pub proofs: Vec<Proof>,
    pub restriction: Option<&'static str>,
    /// Cleanup has skipped a step, so the page is not where the next one expects it.
    pub is_astray: bool,
    /// Its last action was `expand_dropdown`.
    pub has_open_dropdown: bool,
    pub wiped: Wiped,
    pub chat: Option<Exchange>,
    pub open_answer: Option<OpenAnswer>,
}

impl Session {
    pub fn require_course(&self) -> Judged<()> {
        if self.is_astray { Err(Judgement::new(Outcome::Skipped, "The step before was skipped.")) } else { Ok(()) }
    }

    pub fn note(&mut self, command: &Command) {
        match command.verb.op {
            Op::Page(OnPage::Open) if !self.has_acted => self.opened.push(command.target.clone()),
            Op::Page(_) if command.verb.family == Family::Check => {}
            Op::Page(_) => (self.has_acted, self.has_open_dropdown) = (true, false),
            Op::Server(Server::Http) => self.has_acted = true,
            _ => {}
        }
    }
}
