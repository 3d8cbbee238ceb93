//! Recordings in the server's browser. Each is its editor's alone, and is held until it is saved or discarded.

mod keeping;

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::editing::require_yaml;
use super::joining::join_document;
use super::{Action, App, AppError, Edit, NewCase, Result, Role, Saved, User};
use crate::author::recording::{Outset, Patience, Placement, Recording, Seat, Written, make_draft};
use crate::case::Node;
use crate::db::{attachments, recordings};
use crate::formats::yaml;
use crate::project::{Expect, ProjectPath, Revision};
use crate::run::{Attachments, PlanOptions, Settings};

const MOST_BROWSERS: usize = 4;
const MOST_UNSAVED_EACH: usize = 10;
/// A hidden tab's timers may run only once a minute.
const PATIENCE: Patience = Patience { unwatched: Duration::from_secs(90), idle: Duration::from_secs(15 * 60) };

pub struct RecordingRequest<'a> {
    /// The case or the procedure to go on with, or else the folder of a new case.
    pub path: ProjectPath,
    /// The number of the step to record anew.
    pub step: Option<usize>,
    pub environment: Option<&'a str>,
    pub address: &'a str,
}

pub enum Destination<'a> {
    /// The file that the recording goes on with.
    Own(Placement),
    /// The procedure that the stale step calls.
    Callee,
    /// With the steps that were replayed.
    NewCase {
        title: &'a str,
    },
    NewProcedure {
        name: &'a str,
    },
}

pub struct HeldRecording {
    pub id: String,
    pub recording: Arc<Recording>,
    /// The file that it goes on with, as it was.
    pub source: Option<Vec<u8>>,
    pub environment: Option<String>,
    owner: i32,
    began: DateTime<Utc>,
    /// How many of its edits the database has. `None` once it is discarded.
    stored_edits: Mutex<Option<u64>>,
}

pub(super) struct Recordings {
    runtime: Handle,
    held: Mutex<HashMap<String, Arc<HeldRecording>>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Recordings {
    pub fn new(runtime: Handle) -> Self {
        Self { runtime, held: Mutex::default(), threads: Mutex::default() }
    }

    /// Waits for their cleanup, once the server is stopping.
    pub fn wait(&self) {
        std::mem::take(&mut *self.threads.lock()).into_iter().for_each(|thread| drop(thread.join()));
    }

    fn hold(&self, new: HeldRecording, run: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let mut held = self.held.lock();
        let is_live = |it: &HeldRecording| !it.recording.view().status.is_over();
        held.retain(|_, it| is_live(it) || !it.recording.view().steps.is_empty());
        let (own, others): (Vec<_>, Vec<_>) = held.values().partition(|it| it.owner == new.owner);
        if others.iter().filter(|it| is_live(it)).count() >= MOST_BROWSERS {
            let message = format!("{MOST_BROWSERS} people are recording, which is the most. Try again in a moment.");
            return Err(AppError::Conflict(message));
        }
        if own.len() >= MOST_UNSAVED_EACH {
            return Err(AppError::Conflict("Save or discard one of your unsaved recordings first.".into()));
        }
        own.iter().for_each(|it| it.recording.end("The browser was closed, because you began another recording."));
        let (runtime, mut threads) = (self.runtime.clone(), self.threads.lock());
        threads.retain(|thread| !thread.is_finished());
        threads.push(std::thread::Builder::new().name("recording".into()).spawn(move || runtime.block_on(run))?);
        held.insert(new.id.clone(), new.into());
        Ok(())
    }
}

impl App {
    /// Where a recording would start, and the bytes of its file if it has one.
    pub fn outset(&self, request: &RecordingRequest<'_>) -> Result<(Outset, Option<Vec<u8>>)> {
        let RecordingRequest { path, step, address, .. } = request;
        let (path, document, source) = if path.is_case() || path.is_procedure() {
            require_yaml(path)?;
            let (_, bytes) = self.read_recorded(path)?;
            (path.clone(), yaml::read_case(&bytes)?, Some(bytes))
        } else {
            let path = path.join("recording.yaml")?;
            (
                path.is_case().then_some(path).ok_or_else(|| super::writer::not_a_suite(&request.path))?,
                Node::empty_map(),
                None,
            )
        };
        Ok((Outset::new(path, document, *step, address).map_err(AppError::BadInput)?, source))
    }

    /// Runs the case up to that step as any run would, and gives the recording's id.
    pub fn start_recording(&self, user: &User, request: &RecordingRequest<'_>) -> Result<String> {
        user.require(Role::Editor)?;
        let (outset, source) = self.outset(request)?;
        let environment = Some(self.environment_name(request.environment)?).filter(|name| !name.is_empty());
        let attachments = if source.is_some() { self.attachments_for(&outset.path)? } else { Attachments::new() };
        // Nobody can choose a new secret's name, so none replaces or anticipates an admin's.
        let suffix = format!("_{:08X}", rand::random::<u32>());
        let (secrets, stop) = (self.secrets_for(environment.as_deref())?, self.stopping.child_token());
        let recording = Recording::new(outset, Seat::LiveView(PATIENCE), &secrets, &suffix, stop);
        let options = PlanOptions { env: environment.clone(), ..PlanOptions::default() };
        let plan = recording.plan(&self.project, &options).map_err(|error| AppError::Conflict(error.to_string()))?;
        let settings = Settings { attachments, model: self.model(None)?, ..self.engine_settings(&plan)? };

        let (id, running) = (format!("{:032x}", rand::random::<u128>()), recording.clone());
        let place = recording.outset.path.to_string();
        let (owner, began, stored_edits) = (user.id, Utc::now(), Mutex::new(Some(0)));
        let held = HeldRecording { id: id.clone(), recording, source, environment, owner, began, stored_edits };
        self.recordings.hold(held, async move { running.run(plan, settings).await })?;
        self.audit(&mut *self.db.conn()?, Some(user), "began a recording", &place)?;
        Ok(id)
    }

    fn attachments_for(&self, path: &ProjectPath) -> Result<Attachments> {
        let (row, _) = self.read_recorded(path)?;
        let place = |it: attachments::Attachment| ((path.clone(), it.name), self.data.attachments().join(it.blob));
        Ok(attachments::of_case(&mut *self.db.conn()?, row.id)?.into_iter().map(place).collect())
    }

    /// Another's recording does not exist, even for an admin.
    pub fn recording(&self, user: &User, id: &str) -> Result<Arc<HeldRecording>> {
        user.require(Role::Editor)?;
        let held = self.recordings.held.lock().get(id).filter(|it| it.owner == user.id).cloned();
        held.ok_or_else(|| {
            AppError::NotFound("You have no such recording. It may have been saved or discarded.".into())
        })
    }

    /// Those with steps, the latest first.
    pub fn unsaved_recordings(&self, user: &User) -> Vec<Arc<HeldRecording>> {
        let is_listed = |it: &&Arc<HeldRecording>| it.owner == user.id && !it.recording.view().steps.is_empty();
        let mut own: Vec<_> = self.recordings.held.lock().values().filter(is_listed).cloned().collect();
        own.sort_by_key(|it| std::cmp::Reverse(it.began));
        own
    }

    pub fn discard_recording(&self, user: &User, id: &str) -> Result<()> {
        let held = self.recording(user, id)?;
        let mut stored_edits = held.stored_edits.lock();
        recordings::delete(&mut *self.db.conn()?, id)?;
        *stored_edits = None;
        held.recording.end("The recording has ended.");
        self.recordings.held.lock().remove(id);
        Ok(())
    }

    /// A save that is refused leaves the recording as it is.
    pub fn save_recording(&self, user: &User, id: &str, destination: Destination<'_>) -> Result<ProjectPath> {
        let held = self.recording(user, id)?;
        let (outset, environment) = (&held.recording.outset, held.environment.as_deref());
        let Written { steps, new_secrets } = held.recording.written();
        if steps.is_empty() {
            return Err(AppError::BadInput("Nothing has been recorded yet.".into()));
        }
        self.keep_recorded_passwords(user, environment, &new_secrets)?;
        let steps: Vec<Node> = steps.into_iter().map(|step| step.node).collect();
        let path = match destination {
            Destination::Own(placement) => self.save_into_own(user, &held, outset.with(steps, placement))?,
            Destination::Callee => {
                let lacking = || AppError::BadInput("That step calls no procedure of the project's.".into());
                let path = self.callee_of(outset).ok_or_else(lacking)?;
                let (_, bytes) = self.read_recorded(&path)?;
                let document = outset.callee_with(yaml::read_case(&bytes)?, steps);
                self.save_document(user, &path, document, Some(Revision::of(&bytes)), None)?;
                path
            }
            Destination::NewCase { title } if title.trim().is_empty() => {
                return Err(AppError::BadInput("Give the case a title.".into()));
            }
            Destination::NewCase { title } => {
                let mut document = outset.with(steps, Placement::ReplaceRest);
                ["id", "approved"].iter().for_each(|key| drop(document.remove(key)));
                crate::author::testrail::drop_runs(&mut document);
                document.set_after(&[], "title", Node::text(title.trim()));
                let folder = if outset.path.is_procedure() { ProjectPath::root() } else { outset.path.parent() };
                self.create_case(user, &NewCase { folder: &folder, name: None, bug: None, environment }, document)?
            }
            Destination::NewProcedure { name } => {
                let (path, mut document) = (super::procedures::path_of(name)?, Node::empty_map());
                // A draft in the place of a built-in procedure would stop every case that uses that.
                if self.procedures().get(path.stem()).is_some() {
                    return Err(AppError::Conflict(format!(
                        "There is a procedure `{}`. Choose another name.",
                        path.stem()
                    )));
                }
                document.set("steps", Node::list(steps));
                make_draft(&mut document);
                self.writer(user)?.put(&path, yaml::write(&document).as_bytes(), Expect::New, Action::Created)?;
                path
            }
        };
        self.discard_recording(user, id).map(|()| path)
    }

    /// The file of the procedure that the stale step calls, unless that is built in.
    pub fn callee_of(&self, outset: &Outset) -> Option<ProjectPath> {
        self.procedures().get(&outset.callee()?)?.path.clone()
    }

    fn save_into_own(&self, user: &User, held: &HeldRecording, document: Node) -> Result<ProjectPath> {
        let base = held.source.as_deref().map(Revision::of);
        let base = base.ok_or_else(|| AppError::BadInput("This recording has no file yet.".into()))?;
        let path = &held.recording.outset.path;
        let path = self.moved_to(path, base)?.unwrap_or_else(|| path.clone());
        let edit = Edit { path: &path, base, bug: None, environment: None, resolution: None };
        match self.save_over(user, &edit, |base, current, winner| join_document(base, &document, current, winner))? {
            Saved::Refused(clash) => Err(AppError::Conflict(format!(
                "{} changed the same steps while you were recording. Save the recording as a new case instead.",
                clash.author.as_deref().unwrap_or("Someone")
            ))),
            _ => Ok(path),
        }
    }
}
