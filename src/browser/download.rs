//! Catching a download. The browser saves it on its own machine and reads it back, which works through a Grid too.

use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use humantime::format_duration;
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::timeout_at;

use super::connection::text_at;
use super::target::Clock;
use super::upload::PART;
use super::{Done, Error, Page, Result, Target};

/// How much of a file is read.
const LONGEST_READING: usize = 64 << 20;
/// The file has arrived in time, so reading it has a time of its own.
const READING_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Download {
    pub name: String,
    pub size: u64,
    /// The start of the file, if its content was asked for.
    pub bytes: Vec<u8>,
}

impl Page {
    /// Clicks, and waits until the file that this starts has arrived. The file is not kept.
    pub async fn download(&self, target: impl Into<Target>, with_content: bool) -> Result<(Download, Done)> {
        let target = target.into();
        let clock = Clock::start(target.timeout);
        let folder = format!("{}/downloads-{}", self.habitat.scratch, self.context);
        let mut events = self.connection.downloads();
        let allowed = json!({"behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true});
        self.call_for_context("Browser.setDownloadBehavior", allowed).await?;
        let caught = async {
            let done = self.click(target.clone()).await?;
            Ok((self.catch(&mut events, &folder, &target, with_content, clock).await?, done))
        };
        let caught = caught.await;
        self.refuse_downloads();
        if !self.habitat.is_remote {
            // What is left goes with the browser's profile.
            let _ = tokio::fs::remove_dir_all(folder).await;
        }
        caught
    }

    /// Events are on or off for the whole browser, and another page may be waiting for them.
    pub(super) fn refuse_downloads(&self) {
        let refusal = json!({"behavior": "deny", "browserContextId": self.context, "eventsEnabled": true});
        self.connection.send("", "Browser.setDownloadBehavior", refusal);
    }

    async fn catch(
        &self,
        events: &mut Receiver<Value>,
        folder: &str,
        target: &Target,
        with_content: bool,
        clock: Clock,
    ) -> Result<Download> {
        let (mut names, mut own) = (HashMap::new(), None);
        let failed = |message, found: &str| Err(Error::failed(message, "a downloaded file", found));
        loop {
            let event = match timeout_at(clock.end(), events.recv()).await {
                Ok(Ok(event)) => event,
                Ok(Err(RecvError::Lagged(_))) => continue,
                Ok(Err(RecvError::Closed)) => return Err(Error::Gone(super::connection::BROWSER_GONE)),
                Err(_) => {
                    let (time, found) =
                        (format_duration(clock.timeout), own.map_or("no download", |_| "an unfinished one"));
                    return failed(format!("{target} was clicked, but no file had arrived after {time}."), found);
                }
            };
            let id = text_at(&event, "/guid").to_owned();
            match event["state"].as_str() {
                None => {
                    if self.look(|state| state.frames.contains_key(text_at(&event, "/frameId"))) {
                        own = Some(id.clone());
                    }
                    names.insert(id, text_at(&event, "/suggestedFilename").to_owned());
                }
                Some("canceled") if own.as_ref() == Some(&id) => {
                    return failed(format!("The download of “{}” broke off.", names[&id]), "a download that broke off");
                }
                // Events do not tell a download's context, but its folder does.
                Some("completed")
                    if names.contains_key(&id)
                        && event["filePath"].as_str().is_none_or(|path| path.contains(&self.context)) =>
                {
                    let size = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
                    let length = (size as usize).min(if with_content { LONGEST_READING } else { 1 });
                    if let Some(bytes) = self.read_back(&format!("{folder}/{id}"), length).await? {
                        return Ok(Download { name: names[&id].clone(), size, bytes });
                    }
                }
                Some(_) => {}
            }
        }
    }

    /// `None` if there is no such file.
    async fn read_back(&self, path: &str, length: usize) -> Result<Option<Vec<u8>>> {
        let (clock, frame) = (Clock::start(READING_TIMEOUT), self.main_frame());
        self.ask_the_page::<Value>("newDownloadReader", json!([]), clock).await?;
        let world = self.world_of(&frame)?;
        let reader = json!({"expression": "casebook.downloadReader()", "uniqueContextId": world.unique_id});
        let reader = self.call("Runtime.evaluate", reader, clock.end()).await?;
        let file = json!({"objectId": reader["result"]["objectId"], "files": [path]});
        self.call("DOM.setFileInputFiles", file, clock.end()).await?;
        let mut bytes = Vec::new();
        for from in (0..length.max(1)).step_by(PART) {
            let arguments = json!([from, PART.min(length - from)]);
            let Some(part) = self.ask::<Option<String>>(&frame, "readDownload", arguments, clock.end()).await? else {
                return Ok(None);
            };
            BASE64_STANDARD.decode_vec(part, &mut bytes).map_err(|error| Error::Refused(error.to_string()))?;
        }
        // A path that leads nowhere gives an empty file.
        Ok((bytes.len() == length).then_some(bytes))
    }
}
