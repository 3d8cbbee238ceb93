//! The steps that work in the browser.

use url::Url;

use super::{Instruction, Judged, Judgement, Performer, web_address};
use crate::browser::{self, Address, Done, Error, Page, Target};
use crate::case::DEFAULT_TIMEOUT;
use crate::case::catalogue::page::Op;
use crate::run::Outcome;

impl Performer<'_> {
    pub(super) async fn on_page(&mut self, op: Op, instruction: &Instruction<'_>) -> Judged {
        let Instruction { command, timeout, next, .. } = instruction;
        let base = self.base_url()?;
        let session = self.session();
        session.is_astray &= op != Op::Open;
        let start = match op {
            _ if session.is_astray => return Err(Judgement::new(Outcome::Skipped, "The step before was skipped.")),
            Op::Open => Some((web_address(&command.target, base.as_ref())?, *timeout)),
            _ if session.has_opened => None,
            // The step's own timeout is for its own work.
            _ => Some((web_address("", base.as_ref())?, DEFAULT_TIMEOUT.max(*timeout))),
        };
        let page = self.blank_or_open_page().await?;
        let work = async {
            let opened = match start {
                Some((url, timeout)) => page.open(url.as_str(), timeout).await?,
                None => Done::default(),
            };
            Ok(opened.and(operate(page, op, instruction, base.as_ref()).await?))
        };
        Ok(page.within_fence(work, *timeout, next.is_none()).await.into())
    }

    /// The user's page, at the base URL if it was nowhere yet.
    pub(super) async fn open_page(&mut self) -> Judged<&Page> {
        let base = self.base_url()?;
        let start = (!self.session().has_opened).then(|| web_address("", base.as_ref())).transpose()?;
        let page = self.blank_or_open_page().await?;
        if let Some(url) = start {
            page.within_fence(page.open(url.as_str(), DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await?;
        }
        Ok(page)
    }

    /// The caller opens an address in a page that is new.
    pub(super) async fn blank_or_open_page(&mut self) -> Judged<&Page> {
        let engine = self.engine;
        let session = self.session();
        let page = match &mut session.page {
            Some(page) => page,
            empty => {
                let (page, restriction) = engine.new_page().await?;
                session.restriction = restriction;
                session.jar.empty_into(&page).await?;
                empty.insert(page)
            }
        };
        session.has_opened = true;
        Ok(page)
    }
}

async fn operate(page: &Page, op: Op, instruction: &Instruction<'_>, base: Option<&Url>) -> browser::Result<Done> {
    let Instruction { command, within, nth, timeout, .. } = instruction;
    let target = || match command.target.trim() {
        "" => Err(Error::Blocked("A variable left this step's label or text empty.".into())),
        label => Ok(Target { label: label.to_owned(), within: within.clone(), nth: *nth, timeout: *timeout }),
    };
    let value = command.text("value");
    Ok(match op {
        Op::Open => Done::default(),
        Op::Click => page.click(target()?).await?,
        Op::DoubleClick => page.double_click(target()?).await?,
        Op::Hover => page.hover(target()?).await?,
        Op::Check => page.set_ticked(target()?, true).await?,
        Op::Uncheck => page.set_ticked(target()?, false).await?,
        Op::Fill => page.fill(target()?, value).await?,
        Op::Select => page.select(target()?, value).await?,
        Op::Press => page.press(&command.target.parse().map_err(Error::Blocked)?, *timeout).await?,
        Op::ExpectText => page.expect_text(target()?).await?,
        Op::ExpectNoText => page.expect_no_text(target()?).await?,
        Op::ExpectValue => page.expect_value(target()?, value).await?,
        Op::ExpectUrl => page.expect_url(Address { written: &target()?.label, base }, *timeout).await?,
    })
}
