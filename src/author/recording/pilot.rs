//! The part of a recording during which the person has the page.

use std::time::Duration;

use futures_util::future::BoxFuture;
use url::{Position, Url};

use super::journey::MOST_STEPS;
use super::{Command, Journey, Picture, Recording, Seat, Status};
use crate::browser::record::{Gesture, News, Recorder};
use crate::browser::{Error, Result, Target};
use crate::run::{Pilot, Redactor, Stage, web_address};

/// How long a check that the person has typed has to come true.
const CHECK_PATIENCE: Duration = Duration::from_secs(3);

impl Pilot for Recording {
    fn take_over<'a>(&'a self, stage: Stage<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let is_remote = matches!(self.seat, Seat::LiveView(_));
            let recorder = Recorder::start(stage.page, is_remote).await?;
            let (camera, is_secret) = (recorder.camera(), |text: &str| stage.redactor.finds_secret(text));
            let filming = camera.film((!stage.redactor.is_empty()).then_some(&is_secret), |it| self.show_picture(it));
            self.show(|view| {
                if !view.status.is_over() {
                    view.status = Status::Live;
                }
            });
            tokio::select! {
                () = filming, if is_remote => {}
                () = self.attend(&stage, recorder) => {}
            }
            self.end("The browser was closed.");
            Ok(())
        })
    }
}

impl Recording {
    fn show_picture(&self, jpeg: Option<Vec<u8>>) {
        self.show(|view| view.is_withheld = jpeg.is_none());
        if let Some(jpeg) = jpeg {
            self.picture.send_modify(|last| *last = Picture { number: last.number + 1, jpeg: jpeg.into() });
        }
    }

    async fn attend(&self, stage: &Stage<'_>, mut recorder: Recorder<'_>) {
        let mut inbox = self.inbox.lock().await;
        while stage.page.is_alive() {
            let batch = tokio::select! {
                () = recorder.wait() => None,
                batch = inbox.recv() => batch,
            };
            let (commands, done) = batch.unzip();
            self.take_news(stage, &mut recorder).await;
            // A press is named among the frames before the next input changes them.
            for command in commands.into_iter().flatten() {
                if let Err(error) = obey(command, stage, &mut recorder).await {
                    let notice = self.redactor(stage).redact(&error.to_string());
                    self.show(|view| view.notice = Some(notice));
                }
                self.take_news(stage, &mut recorder).await;
            }
            drop(done);
        }
    }

    async fn take_news(&self, stage: &Stage<'_>, recorder: &mut Recorder<'_>) {
        let (all, mut scene) = (recorder.catch_up().await, recorder.scene().clone());
        let is_news = !all.is_empty();
        let apply = |journey: &mut Journey| all.into_iter().filter_map(|news| apply(news, journey, stage)).last();
        let notice = if is_news { self.edit(apply) } else { None };
        let redactor = self.redactor(stage);
        let tabs = scene.tabs.iter_mut().flat_map(|tab| [&mut tab.title, &mut tab.url]);
        let dialog = scene.dialog.iter_mut().flat_map(|dialog| [&mut dialog.text, &mut dialog.default]);
        let options = scene.offer.iter_mut().flat_map(|offer| &mut offer.options).map(|option| &mut option.text);
        tabs.chain(dialog).chain(options).for_each(|text| *text = redactor.redact(text));
        self.show(|view| {
            view.scene = scene;
            if is_news {
                view.notice = notice.map(|notice| redactor.redact(&notice));
            }
        });
    }

    fn redactor(&self, stage: &Stage<'_>) -> Redactor {
        let mut redactor = stage.redactor.clone();
        self.journey.lock().passwords().for_each(|password| redactor.hide_typed(password));
        redactor
    }
}

/// Gives what the person has to be told.
fn apply(news: News, journey: &mut Journey, stage: &Stage<'_>) -> Option<String> {
    let gesture = match news {
        News::Gesture(gesture) => gesture,
        News::Visit(url) => Gesture::new("open", &as_written(&web_address(&url, None).ok()?, stage.base.as_ref())),
        News::Retraction(ids) => {
            journey.retract(&ids);
            return None;
        }
        News::Download(name) => {
            return journey
                .expect_download(&name)
                .then(|| format!("“{name}” is not kept. A run checks that it arrives."));
        }
        News::Notice(text) => return Some(text),
    };
    (!journey.add(gesture))
        .then(|| format!("A recording holds at most {MOST_STEPS} steps. Save it, and go on from there."))
}

/// A path holds in every environment, but has no room for a login.
pub fn as_written(url: &Url, base: Option<&Url>) -> String {
    let is_own = base.is_some_and(|base| base.origin() == url.origin());
    let has_login = !url[Position::BeforeUsername..Position::BeforeHost].is_empty();
    if is_own && !has_login { url[Position::BeforePath..].to_owned() } else { url.to_string() }
}

async fn obey(command: Command, stage: &Stage<'_>, recorder: &mut Recorder<'_>) -> Result<()> {
    match command {
        Command::Page(input) => recorder.pass_on(input).await,
        Command::Open { address } => recorder.open(&web_address(address.trim(), stage.base.as_ref())?),
        Command::GiveFile { name } => {
            recorder.give_file(name.trim(), stage.file(name.trim()).await.map_err(Error::Blocked)?).await
        }
        Command::ExpectUrl => {
            // Queries hold ids and tokens that differ from run to run.
            let mut url = web_address(&recorder.address().await?, None)?;
            url.set_query(None);
            let _ = (url.set_username(""), url.set_password(None));
            recorder.note(Gesture::new("expect_url", &as_written(&url, stage.base.as_ref())));
            Ok(())
        }
        Command::ExpectText { text, .. } if text.trim().is_empty() => {
            Err(Error::Blocked("Type a text to check.".into()))
        }
        Command::ExpectText { text, is_shown } => {
            let target = Target::from(text.trim()).timeout(CHECK_PATIENCE);
            let (verb, done) = match is_shown {
                true => ("expect_text", stage.page.expect_text(target).await?),
                false => ("expect_no_text", stage.page.expect_no_text(target).await?),
            };
            done.warning.map_or(Ok(()), |warning| Err(Error::Blocked(warning)))?;
            recorder.note(Gesture::new(verb, text.trim()));
            Ok(())
        }
    }
}
