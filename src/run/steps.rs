//! Carries out one step in a case's page, and judges it.

use url::Url;

use super::Outcome;
use super::engine::Engine;
use super::script::{Expectation, Instruction, Item};
use super::variables::Variables;
use crate::browser::{self, Address, Done, Error, Mismatch, Page, Target};
use crate::case::Command;

/// How a step ended, before secrets are removed.
#[derive(Debug)]
pub struct Judgement {
    pub outcome: Outcome,
    pub message: String,
    pub mismatch: Option<Box<Mismatch>>,
}

impl Judgement {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self { outcome, message: message.into(), mismatch: None }
    }

    pub fn note(&mut self, sentence: &str) {
        self.message = format!("{} {sentence}", self.message).trim().to_owned();
    }

    fn add(&mut self, other: Self) {
        self.outcome = self.outcome.worst(other.outcome);
        self.mismatch = other.mismatch.or(self.mismatch.take());
        self.note(&other.message);
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Blocked)
    }
}

impl From<browser::Result<Done>> for Judgement {
    fn from(result: browser::Result<Done>) -> Self {
        match result {
            Ok(Done { warning: None }) => Self::new(Outcome::Passed, ""),
            Ok(Done { warning: Some(reason) }) => Self::new(Outcome::Warning, reason),
            Err(Error::Failed(mismatch)) => {
                Self { outcome: Outcome::Failed, message: mismatch.message.clone(), mismatch: Some(mismatch) }
            }
            Err(error @ Error::Unresponsive) => Self::new(Outcome::Failed, error.to_string()),
            Err(Error::Undecided(reason)) => Self::new(Outcome::Inconclusive, reason),
            Err(error @ (Error::Blocked(_) | Error::Gone(_) | Error::Refused(_))) => {
                Self::new(Outcome::Blocked, error.to_string())
            }
        }
    }
}

/// One case's variables and page. The page is made by the first step that needs it.
pub struct Performer<'a> {
    engine: &'a Engine,
    variables: Variables,
    pub page: Option<Page>,
    has_opened: bool,
    restriction: Option<&'static str>,
}

impl<'a> Performer<'a> {
    pub fn new(engine: &'a Engine, variables: Variables) -> Self {
        Self { engine, variables, page: None, has_opened: false, restriction: None }
    }

    /// `is_last` says that only cleanup follows.
    pub async fn perform(&mut self, item: &Item, is_last: bool) -> Judgement {
        let mut judgement = Judgement::new(Outcome::Passed, "");
        if let Some(instruction) = &item.instruction {
            judgement =
                self.carry_out(instruction, &item.listed.verb, is_last && item.expectations.is_empty()).await.into();
            if judgement.outcome == Outcome::Failed && item.continue_on_error && !instruction.is_check() {
                judgement.outcome = Outcome::Warning;
            }
        }
        for expectation in &item.expectations {
            if judgement.is_stop() {
                break;
            }
            judgement.add(match expectation {
                Expectation::Read(check) => self.carry_out(check, &item.listed.verb, is_last).await.into(),
                Expectation::Unread(text) => Judgement::new(
                    Outcome::Inconclusive,
                    format!("Nothing could judge “{text}”. Write it like: \"Saved\" is shown."),
                ),
            });
        }
        self.page.iter().flat_map(Page::take_dialogs).take(5).for_each(|dialog| judgement.note(&dialog));
        if let Some(restriction) = self.restriction.filter(|_| judgement.is_stop()) {
            judgement.note(restriction);
        }
        judgement
    }

    /// Lets the next step start afresh, if the tab or the browser has crashed.
    pub fn replace_dead_page(&mut self) {
        if self.page.take_if(|page| !page.is_alive()).is_some() {
            self.has_opened = false;
        }
    }

    fn expand(&self, text: &str) -> browser::Result<String> {
        let secrets = &self.engine.settings.secrets;
        self.variables.expand(text, &|name| secrets.get(name)).map_err(|fault| Error::Blocked(fault.to_string()))
    }

    fn base_url(&self) -> browser::Result<Option<Url>> {
        self.variables.has_value("base_url").then(|| web_address(&self.expand("${base_url}")?, None)).transpose()
    }

    async fn carry_out(&mut self, instruction: &Instruction, verb: &str, is_last: bool) -> browser::Result<Done> {
        let mut instruction = instruction.clone();
        for text in instruction.texts_mut() {
            *text = self.expand(text)?;
        }
        let Instruction { command, timeout, .. } = &instruction;
        let base = self.base_url()?;
        let start = match command {
            Command::Interact | Command::NotRunnable => return Err(cannot_run(command, verb)),
            Command::Open { url } => Some((web_address(url, base.as_ref())?, *timeout)),
            _ if self.has_opened => None,
            // The step's own timeout is for its own work.
            _ => Some((web_address("", base.as_ref())?, crate::case::DEFAULT_TIMEOUT.max(*timeout))),
        };
        let page = match &mut self.page {
            Some(page) => page,
            empty => {
                let (page, restriction) = self.engine.new_page().await?;
                self.restriction = restriction;
                empty.insert(page)
            }
        };
        self.has_opened = true;
        let work = async {
            let opened = match start {
                Some((url, timeout)) => page.open(url.as_str(), timeout).await?,
                None => Done::default(),
            };
            Ok(opened.and(operate(page, &instruction, base.as_ref()).await?))
        };
        page.within_fence(work, *timeout, is_last).await
    }
}

async fn operate(page: &Page, instruction: &Instruction, base: Option<&Url>) -> browser::Result<Done> {
    let Instruction { command, within, nth, timeout } = instruction;
    let target = |label: &str| match label.trim() {
        "" => Err(Error::Blocked("A variable left this step's label or text empty.".into())),
        label => Ok(Target { label: label.to_owned(), within: within.clone(), nth: *nth, timeout: *timeout }),
    };
    Ok(match command {
        Command::Click { label } => page.click(target(label)?).await?,
        Command::DoubleClick { label } => page.double_click(target(label)?).await?,
        Command::Hover { label } => page.hover(target(label)?).await?,
        Command::Check { label } => page.set_ticked(target(label)?, true).await?,
        Command::Uncheck { label } => page.set_ticked(target(label)?, false).await?,
        Command::Fill { label, value } => page.fill(target(label)?, value).await?,
        Command::Select { label, value } => page.select(target(label)?, value).await?,
        Command::Press { key } => page.press(&key.parse().map_err(Error::Blocked)?, *timeout).await?,
        Command::ExpectText { text } => page.expect_text(target(text)?).await?,
        Command::ExpectNoText { text } => page.expect_no_text(target(text)?).await?,
        Command::ExpectValue { label, value } => page.expect_value(target(label)?, value).await?,
        Command::ExpectUrl { url } => page.expect_url(Address { written: &target(url)?.label, base }, *timeout).await?,
        Command::Open { .. } | Command::Interact | Command::NotRunnable => Done::default(),
    })
}

fn cannot_run(command: &Command, verb: &str) -> Error {
    Error::Blocked(match command {
        Command::Interact => {
            "This sentence could not be read. Use a verb such as `click: Save`, or write it like: Click \"Save\"."
                .into()
        }
        _ => format!("This version of Casebook cannot run `{verb}` steps."),
    })
}

/// Resolves a path as a link on the base URL's page would. Only http and https are allowed.
pub fn web_address(written: &str, base: Option<&Url>) -> browser::Result<Url> {
    match Url::options().base_url(base).parse(written) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(url::ParseError::RelativeUrlWithoutBase) if written.is_empty() || written.starts_with('/') => {
            Err(Error::Blocked(
                "There is no base URL. Give `--base-url`, or set `base_url` in the environment or the case.".into(),
            ))
        }
        _ => Err(Error::Blocked(format!(
            "`{written}` is not a web address. Start it with `/`, `https://` or `http://`."
        ))),
    }
}
