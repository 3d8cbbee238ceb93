//! What keeps a check of absence from passing on a page that no longer shows, or does not yet show, what it is about.

use super::{Context, Judged, Judgement, Performer, on_heap};
use crate::browser::Faults;
use crate::case::catalogue::{Op, page::Op as OnPage};
use crate::case::measures::Count;
use crate::case::{Command, Step};
use crate::run::Outcome;
use crate::run::agent::holds_text;

/// What the reloads of `poll` have taken off the page since the last action.
#[derive(Default)]
pub(super) struct Wiped {
    pub lines: Vec<String>,
    pub faults: Faults,
}

impl Wiped {
    /// Why the absence of something proves nothing, if so. What a selector would have fitted cannot be told any more.
    pub fn doubt_of(&self, label: &str) -> Option<String> {
        let was_shown =
            !self.lines.is_empty() && (label.starts_with("css=") || holds_text(&self.lines.join("\n"), label));
        was_shown.then(|| doubt(&format!("“{label}”")))
    }

    fn doubt_of_check(&self, command: &Command) -> Option<String> {
        match command.verb.op {
            Op::Page(OnPage::ExpectRows) => (!self.lines.is_empty()).then(|| doubt("The rows")),
            _ => self.doubt_of(command.target.trim()),
        }
    }
}

pub(super) fn doubt(subject: &str) -> String {
    format!(
        "{subject} may have gone only because `poll` reloaded the page. \
         To check the page as it loads anew, put a `reload` step before this check."
    )
}

pub(super) fn asks_for_absence(count: Count) -> bool {
    count.admits(0) && !count.admits(usize::MAX)
}

/// True for a check that its target is not there, or is empty. The command has its values already.
pub(super) fn is_of_absence(command: &Command) -> bool {
    let value = command.text("value").trim();
    match command.verb.op {
        Op::Page(OnPage::ExpectNoText) => true,
        Op::Page(OnPage::ExpectState) => value.eq_ignore_ascii_case("hidden"),
        Op::Page(OnPage::ExpectCount) => value.parse().is_ok_and(asks_for_absence),
        Op::Page(OnPage::ExpectRows) => command.target.trim().parse().is_ok_and(asks_for_absence),
        Op::Page(OnPage::ExpectValue) => value.is_empty(),
        _ => false,
    }
}

/// True for a check that holds now and that the rest of an answer could break.
fn needs_whole_answer(command: &Command) -> bool {
    use OnPage::{CheckRules, ExpectColumn, ExpectCount, ExpectRows, ExpectSorted, ExpectValue};
    match command.verb.op {
        Op::Page(CheckRules | ExpectColumn | ExpectCount | ExpectRows | ExpectSorted) => true,
        Op::Page(ExpectValue) => false,
        _ => is_of_absence(command),
    }
}

impl<'a> Performer<'a> {
    /// Does a command, with the care that a check needs after an assistant's answer or a reload by `poll`.
    pub(super) async fn carefully(&mut self, step: &'a Step, context: &Context<'a>) -> Judged {
        let session = self.session();
        let is_in_doubt = session.open_answer.is_some() || !session.wiped.lines.is_empty();
        let is_page_check = matches!(step.command.verb.op, Op::Page(_)) && step.command.is_check();
        if !is_in_doubt || !is_page_check || context.is_condition {
            return self.polled(step, context).await;
        }
        on_heap(|| self.check_in_doubt(step, context)).await
    }

    async fn check_in_doubt(&mut self, step: &'a Step, context: &Context<'a>) -> Judged {
        let command = self.instruction(&step.command, context)?.command;
        if needs_whole_answer(&command) {
            self.await_whole_answer(context).await?;
        }
        let mut judgement = self.polled(step, context).await?;
        if judgement.outcome.is_pass()
            && is_of_absence(&command)
            && let Some(doubt) = self.session().wiped.doubt_of_check(&command)
        {
            judgement.add(Judgement::new(Outcome::Inconclusive, doubt));
        }
        Ok(judgement)
    }
}
