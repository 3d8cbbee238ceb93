//! The steps that work in the browser.

use std::sync::OnceLock;

use url::Url;

use super::page_download::download;
use super::{Instruction, Judged, Judgement, Performer, page_lists, web_address};
use crate::browser::{self, Address, Cells, Done, Error, Options, Page, Reply, Source, Tab, Target, Upload};
use crate::case::catalogue::page::Op;
use crate::case::{Command, DEFAULT_TIMEOUT, Node, measures};
use crate::run::files;
use crate::run::handover::{Handover, Stage};

/// What a step has beside its instruction.
struct Means {
    base: Option<Url>,
    files: Vec<Upload>,
    /// What `remember` has read.
    value: OnceLock<Node>,
}

impl Performer<'_> {
    pub(super) async fn on_page(&mut self, op: Op, instruction: &Instruction<'_>) -> Judged {
        let Instruction { command, timeout, next, dialogs, .. } = instruction;
        let means = Means { base: self.base_url()?, files: self.files(command).await?, value: OnceLock::new() };
        let replies = dialogs.iter().map(|dialog| self.reply_of(dialog)).collect();
        self.agent.is_answered &= command.is_check();
        let session = self.session();
        session.is_astray &= op != Op::Open;
        session.require_course()?;
        if !command.is_check() && !matches!(op, Op::Remember | Op::Scroll | Op::Hover | Op::Viewport) {
            (session.wiped, session.open_answer) = Default::default();
        }
        let has_opened = session.has_opened;
        let start = match op {
            Op::Open => Some((web_address(&command.target, means.base.as_ref())?, *timeout)),
            _ if has_opened || op == Op::Viewport => None,
            // The step's own timeout is for its own work.
            _ => Some((web_address("", means.base.as_ref())?, DEFAULT_TIMEOUT.max(*timeout))),
        };
        let page = self.blank_or_open_page().await?;
        if op != Op::Dialog {
            page.prepare_for_dialogs(replies);
        }
        let work = || async {
            let opened = match &start {
                Some((url, timeout)) => page.open(url.as_str(), *timeout).await?,
                None => Done::default(),
            };
            Ok(opened.and(Box::pin(operate(page, op, instruction, &means)).await?))
        };
        let is_mere_input = matches!(op, Op::Click | Op::DoubleClick | Op::Press);
        let done = page.outliving_tab(is_mere_input, || page.within_fence(work(), *timeout, next.is_none())).await;
        if page.take_password_use() {
            self.redactor.hide_typed(command.text("value"));
        }
        self.session().has_opened = has_opened || start.is_some();
        if let Some(value) = means.value.into_inner() {
            self.remember(&command.target, value);
        }
        Ok(done.into())
    }

    pub(super) async fn hand_over(&mut self, Handover { pilot, user }: &Handover) -> Judged {
        self.user = self.expand(user.as_deref().unwrap_or_default())?.trim().to_owned();
        self.open_page().await?;
        let stage = Stage {
            page: self.page().expect("it has just been opened"),
            base: self.base_url()?,
            redactor: &self.redactor,
            project: self.library.project(),
            case: self.file,
            attachments: &self.engine.settings.attachments,
        };
        pilot.take_over(stage).await?;
        Ok(Judgement::passed())
    }

    async fn files(&self, command: &Command) -> Judged<Vec<Upload>> {
        let mut uploads = Vec::new();
        let content = command.list("content");
        for name in command.list("file") {
            if !content.is_empty() {
                uploads.push(Upload { name, bytes: (content.join("\n") + "\n").into_bytes() });
                continue;
            }
            let read = files::read(&name, self.library.project(), self.file, &self.engine.settings.attachments);
            uploads.push(read.await.map_err(Judgement::blocked)?);
        }
        Ok(uploads)
    }

    /// A step whose variables are lacking is blocked in its turn. Until then, the careful answer is given.
    fn reply_of(&self, dialog: &Command) -> Reply {
        let expanded = self.variables.expand_command(dialog, &|name| self.engine.settings.secrets.get(name));
        expanded.as_ref().map_or(Reply::Dismiss, reply)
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
        let (engine, is_captured) = (self.engine, self.is_captured);
        let session = self.session();
        let page = match &mut session.page {
            Some(page) => page,
            empty => {
                let (page, restriction) = engine.new_page(is_captured).await?;
                session.restriction = restriction;
                session.jar.empty_into(&page).await?;
                empty.insert(page)
            }
        };
        session.has_opened = true;
        Ok(page)
    }
}

fn reply(dialog: &Command) -> Reply {
    match dialog.target.trim().eq_ignore_ascii_case("accept") {
        true => Reply::Accept(dialog.optional("value").map(str::to_owned)),
        false => Reply::Dismiss,
    }
}

/// The command has been validated, so this only turns what cannot happen into words.
fn valid<T>(read: Result<T, impl ToString>) -> browser::Result<T> {
    read.map_err(|fault| Error::Blocked(fault.to_string()))
}

async fn operate(page: &Page, op: Op, instruction: &Instruction<'_>, means: &Means) -> browser::Result<Done> {
    let Instruction { command, within, nth, timeout, is_from_sentence, .. } = instruction;
    let called = |label: &str| match label.trim() {
        "" => Err(Error::Blocked("A variable left this step's label or text empty.".into())),
        label => Ok(Target {
            label: label.to_owned(),
            within: within.clone(),
            nth: *nth,
            timeout: *timeout,
            // `The password field` is how a sentence speaks of Password.
            is_any_case: *is_from_sentence && !label.contains(char::is_uppercase),
        }),
    };
    let (target, timeout) = (|| called(&command.target), *timeout);
    let (written, value, base) = (command.target.trim(), command.text("value"), means.base.as_ref());
    let word = |key| command.text(key).trim().to_ascii_lowercase();
    match op {
        Op::Open | Op::CheckRules | Op::Capture => Ok(Done::default()),
        Op::Click => page.click(target()?).await,
        Op::DoubleClick => page.double_click(target()?).await,
        Op::RightClick => page.right_click(target()?).await,
        Op::Hover => page.hover(target()?).await,
        Op::Check => page.set_ticked(target()?, true).await,
        Op::Uncheck => page.set_ticked(target()?, false).await,
        Op::Fill if command.flag("or_select") => page.fill_or_select(&target()?, value).await,
        Op::Fill => page.fill(target()?, value).await,
        Op::TypeKeys => page.type_keys(target()?, value).await,
        Op::Select if command.flag("add") => page.select_too(&target()?, value).await,
        Op::Select => page.select(target()?, value).await,
        Op::Press => page.press(&valid(command.target.parse())?, timeout).await,
        Op::Drag => page.drag(target()?, command.text("to").trim()).await,
        Op::Scroll if matches!(written, "top" | "bottom") => page.scroll_to_end(target()?).await,
        Op::Scroll => page.scroll_to(target()?).await,
        Op::Upload => page.upload(target()?, &means.files).await,
        Op::Download => download(page, target()?, command).await,
        Op::Dialog => page.expect_dialog(&reply(command), command.optional("text"), timeout).await,
        Op::SwitchTab => {
            let tab = match written {
                "new" => Tab::New,
                "first" => Tab::First,
                _ => Tab::Called(Address { written, base }),
            };
            page.switch_tab(tab, target()?.timeout).await
        }
        Op::CloseTab => page.close_tab(timeout).await,
        Op::Reload => page.reload(timeout).await,
        Op::Back => page.back(timeout).await,
        Op::Forward => page.forward(timeout).await,
        Op::Viewport => page.set_viewport(valid(measures::window(written))?, timeout).await,
        Op::Remember if page_lists::is_asked_for(command) => {
            let (list, done) = page_lists::read(page, command, &called).await?;
            means.value.get_or_init(|| list);
            Ok(done)
        }
        Op::Remember => {
            let source = match (command.optional("from"), word("source").as_str()) {
                (Some(label), _) => Source::Beside(called(label)?),
                (None, "url") => Source::Address,
                (None, "title") => Source::Title,
                (None, _) => Source::Text(within.clone()),
            };
            let pattern = valid(command.optional("pattern").map(regex::Regex::new).transpose())?;
            let (value, done) = page.read(source, pattern.as_ref(), timeout).await?;
            means.value.get_or_init(|| Node::text(value));
            Ok(done)
        }
        Op::ExpectText => page.expect_text(target()?).await,
        Op::ExpectNoText => page.expect_no_text(target()?).await,
        Op::ExpectValue => page.expect_value(target()?, value).await,
        Op::ExpectUrl => page.expect_url(Address { written: &target()?.label, base }, timeout).await,
        Op::ExpectUrlPart => page.expect_url_part(&target()?.label, timeout).await,
        Op::ExpectTitle => page.expect_title(target()?).await,
        Op::ExpectState => page.expect_state(target()?, &word("value")).await,
        Op::ExpectCount => page.expect_count(target()?, valid(value.parse())?).await,
        Op::ExpectOptions => {
            let [whole, included, excluded] = ["value", "includes", "excludes"].map(|key| command.list(key));
            let whole = Some(whole).filter(|whole| !whole.is_empty());
            page.expect_options(target()?, &Options { whole, included, excluded }).await
        }
        Op::ExpectField => page.expect_field(target()?, value).await,
        Op::ExpectRows => page.expect_rows(&target()?, valid(written.parse())?).await,
        Op::ExpectCell => page.expect_cell(&target()?, value).await,
        Op::ExpectColumn => {
            let [included, excluded, only] = ["includes", "excludes", "only"].map(|key| command.list(key));
            let each_contains = command.optional("each_contains").map(|text| text.trim().to_owned());
            page.expect_column(&target()?, &Cells { included, excluded, only, each_contains }).await
        }
        Op::ExpectAbove => page.expect_above(&target()?, value.trim()).await,
        Op::ExpectSorted => page.expect_sorted(&target()?, word("value") == "descending").await,
        Op::ExpectOrder => page.expect_order(&target()?, &command.list("then")).await,
        Op::ExpectLogin => page.expect_login(timeout).await,
        Op::ExpectRequest => {
            let (method, written) = valid(measures::request(written))?;
            let status = valid(command.optional("status").map(str::parse).transpose())?;
            page.expect_request(method, Address { written, base }, status, timeout).await
        }
    }
}
