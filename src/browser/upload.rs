//! Handing files to a page. They travel as bytes, so no path has to exist where the browser runs.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::text_at;
use super::locate::{Found, Purpose, Search};
use super::target::Clock;
use super::{Done, Error, Page, Result, Target};

/// How long a click has to open a file chooser, before its target is taken for a drop zone.
const CHOOSER_PATIENCE: Duration = Duration::from_secs(1);
/// How much of a file one message carries.
pub(super) const PART: usize = 768 << 10;

pub struct Upload {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Page {
    /// The target is a file input, even a hidden one, a control that opens a file chooser, or a drop zone.
    pub async fn upload(&self, target: impl Into<Target>, files: &[Upload]) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Upload, 1);
        let clock = search.clock;
        let (found, frame) = loop {
            let found = search.find("findReceiver").await?;
            if found.detail == true {
                let frame = found.frame.clone();
                break (found, frame);
            }
            let found = search.aim().await?;
            self.change(|state| state.file_chooser = None);
            self.intercept_choosers(true, clock).await;
            let opened = self.open_chooser(&search, &found).await;
            self.intercept_choosers(false, clock).await;
            if let Some(frame) = opened? {
                break (found, frame);
            }
        };
        match self.hand_over(&frame, files, clock).await? {
            None => Ok(found.done(&target.label)),
            Some(why) => {
                Err(Error::failed(format!("{target} {why}."), "a place for the files", format!("one that {why}")))
            }
        }
    }

    /// Gives the files to the frame's receiver, and tells why it did not take them.
    pub(super) async fn hand_over(&self, frame: &str, files: &[Upload], clock: Clock) -> Result<Option<String>> {
        let mut described = Vec::new();
        for (file, at) in files.iter().zip(0..) {
            for (bytes, part) in file.bytes.chunks(PART).zip(0..) {
                let arguments = json!([at, part, BASE64_STANDARD.encode(bytes)]);
                self.ask::<Value>(frame, "stageBytes", arguments, clock.answer_by()).await?;
            }
            let extension = file.name.rsplit_once('.').map_or("", |(_, extension)| extension);
            let kind = actix_files::file_extension_to_mime(extension);
            described.push(json!({"name": file.name, "type": kind.essence_str(), "size": file.bytes.len()}));
        }
        self.acting(self.ask(frame, "handOver", json!([described]), clock.answer_by())).await
    }

    async fn intercept_choosers(&self, enabled: bool, clock: Clock) {
        for session in self.look(|state| state.sessions.clone()) {
            let (method, parameters) = ("Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
            // A frame that has gone opens no chooser.
            let _ = self.connection.call(&session, method, parameters, clock.answer_by()).await;
        }
    }

    /// Clicks, and gives the frame whose in-page code now knows the receiver. `None` if it has to aim again.
    async fn open_chooser(&self, search: &Search<'_>, found: &Found) -> Result<Option<String>> {
        if !self.press_on(search, found, 1).await? {
            return Ok(None);
        }
        self.wait_until(Instant::now() + CHOOSER_PATIENCE, |state| state.file_chooser.is_some()).await?;
        let Some(chooser) = self.look(|state| state.file_chooser.clone()) else { return Ok(Some(found.frame.clone())) };
        let (frame, clock) = (text_at(&chooser, "/frameId"), search.clock);
        if chooser.get("backendNodeId").is_none() {
            return Err(Error::Blocked(format!(
                "{} asks for access to the file system, which Casebook cannot give.",
                search.target
            )));
        }
        self.hand_element(frame, &chooser["backendNodeId"], "receiveIn", Value::Null, clock.answer_by()).await?;
        Ok(Some(frame.to_owned()))
    }
}
