//! A case that pauses before one of its steps, and lets a person have its page. Its cleanup still runs.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use url::Url;

use super::script::Work;
use super::{Attachments, Phase, Plan, PlanError, PlanOptions, Redactor, files};
use crate::browser::{self, Page, Upload};
use crate::case::Node;
use crate::formats::yaml;
use crate::project::{Project, ProjectPath};

/// Has the page until it returns, or until the run is cancelled.
pub trait Pilot: Send + Sync {
    fn take_over<'a>(&'a self, stage: Stage<'a>) -> BoxFuture<'a, browser::Result<()>>;
}

/// What the steps so far have left.
pub struct Stage<'a> {
    pub page: &'a Page,
    pub base: Option<Url>,
    pub redactor: &'a Redactor,
    pub(super) project: &'a Project,
    pub(super) case: &'a ProjectPath,
    pub(super) attachments: &'a Attachments,
}

#[derive(Clone)]
pub struct Handover {
    pub(super) pilot: Arc<dyn Pilot>,
    /// The `as` of the step whose place it takes.
    pub(super) user: Option<String>,
}

impl std::fmt::Debug for Handover {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handover").finish_non_exhaustive()
    }
}

impl Stage<'_> {
    /// The file that an `upload` step would give under this name.
    pub async fn file(&self, name: &str) -> Result<Upload, String> {
        files::read(name, self.project, self.case, self.attachments).await
    }
}

impl Plan {
    /// Plans `document` as the case at `path`, with `steps` for its own and the pilot after them.
    /// Of several `examples`, the first is taken.
    pub fn handing_over(
        project: &Project,
        path: &ProjectPath,
        (document, steps): (&Node, &[Node]),
        options: &PlanOptions,
        (pilot, user): (Arc<dyn Pilot>, Option<String>),
    ) -> Result<Self, PlanError> {
        let (mut document, mut pause) = (document.clone(), Node::empty_map());
        pause.set("wait", Node::text("1ms"));
        document.set("steps", Node::list(steps.iter().cloned().chain([pause])));
        document.remove("postconditions");
        let mut plan = Self::of_bytes(project, path, yaml::write(&document).as_bytes(), options)?;
        plan.cases.truncate(1);
        let items = plan.cases.iter_mut().flat_map(|case| &mut Arc::make_mut(&mut case.script).items);
        if let Some(pause) = items.filter(|item| item.listed.phase == Phase::Step).last() {
            pause.work = Work::Handover(Handover { pilot, user });
        }
        Ok(plan)
    }
}
