//! Edits that come from runs: promoting a step, fixing one, and keeping a survey's draft.

use similar::TextDiff;

use super::editing::require_yaml;
use super::{App, AppError, NewCase, Result, Role, StepPlace, User, VersionDiff};
use crate::author::fixing::{self, Changes};
use crate::author::promotion;
use crate::case::{Case, Node};
use crate::formats::{retype, yaml};
use crate::project::{ProjectPath, Revision};
use crate::run::agent::Traces;
use crate::run::{Outcome, Phase, StepResult};

/// A step that has a trace.
pub struct Promotion {
    /// From 1.
    pub step: usize,
    pub summary: String,
    pub runs: u32,
    /// What promoting it would change, or why it cannot be promoted.
    pub diff: Result<VersionDiff, String>,
}

/// A step that failed in a run, and is still the same in its file.
pub struct FailedStep {
    pub path: ProjectPath,
    pub result: StepResult,
    /// Among the case's own steps, from 0.
    index: usize,
    source: Source,
}

struct Source {
    bytes: Vec<u8>,
    document: Node,
    version: i32,
}

impl Source {
    fn diff(&self, document: &Node) -> Result<VersionDiff> {
        let (old, new) = (retype::shown(&self.bytes), retype::shown(&yaml::edit(&self.bytes, document)?));
        let diff = TextDiff::from_lines(&old, &new).unified_diff().header("now", "then").to_string();
        Ok(VersionDiff { version: self.version, content: new, diff })
    }
}

impl FailedStep {
    pub fn revision(&self) -> Revision {
        Revision::of(&self.source.bytes)
    }

    /// What the changes do to the file, and whether they touch what the step checks.
    pub fn preview(&self, changes: &Changes) -> Result<(VersionDiff, bool)> {
        let (document, touches_check) = self.changed(changes)?;
        Ok((self.source.diff(&document)?, touches_check))
    }

    fn changed(&self, changes: &Changes) -> Result<(Node, bool)> {
        let mut document = self.source.document.clone();
        let step =
            document.get_mut("steps").and_then(|steps| steps.children_mut().nth(self.index)).ok_or(AppError::Stale)?;
        let (new, touches_check) = fixing::apply(step, changes)?;
        *step = new;
        Ok((document, touches_check))
    }
}

pub fn can_be_fixed(step: &StepResult) -> bool {
    step.phase == Phase::Step && step.outcome == Outcome::Failed
}

impl App {
    /// With the revision of the file that they are about.
    pub fn promotions(&self, user: &User, path: &ProjectPath) -> Result<(Vec<Promotion>, Revision)> {
        let (source, candidates) = self.candidates(user, path)?;
        let shown = |it: promotion::Candidate| {
            let diff = it.promoted.and_then(|document| source.diff(&document).map_err(|error| error.to_string()));
            Promotion { step: it.number, summary: it.summary, runs: it.runs, diff }
        };
        Ok((candidates.into_iter().map(shown).collect(), Revision::of(&source.bytes)))
    }

    /// With `seen`, only if the file is still at that revision.
    pub fn promote(&self, user: &User, path: &ProjectPath, step: usize, seen: Option<Revision>) -> Result<VersionDiff> {
        let (source, candidates) = self.candidates(user, path)?;
        let revision = Revision::of(&source.bytes);
        if seen.is_some_and(|seen| seen != revision) {
            return Err(AppError::Stale);
        }
        let candidate = candidates.into_iter().find(|it| it.number == step);
        let candidate = candidate
            .ok_or_else(|| AppError::Conflict(format!("Step {step} has no trace. Run the case with a model.")))?;
        let document = candidate.promoted.map_err(AppError::Conflict)?;
        let diff = source.diff(&document)?;
        self.save_document(user, path, document, Some(revision), None).map(|()| diff)
    }

    fn candidates(&self, user: &User, path: &ProjectPath) -> Result<(Source, Vec<promotion::Candidate>)> {
        let source = self.source(user, path)?;
        let steps = Case::read(&source.document, path.stem())?.steps;
        let candidates = promotion::candidates(&source.document, &steps, &Traces::read(&self.project, path));
        Ok((source, candidates))
    }

    fn source(&self, user: &User, path: &ProjectPath) -> Result<Source> {
        user.require(Role::Editor)?;
        require_yaml(path)?;
        let (row, bytes) = self.read_recorded(path)?;
        Ok(Source { document: yaml::read_case(&bytes)?, bytes, version: row.version })
    }

    pub fn failed_step(&self, user: &User, place: StepPlace) -> Result<FailedStep> {
        let (path, mut steps) = self.steps_up_to(place)?;
        let result =
            steps.pop().filter(can_be_fixed).ok_or_else(|| AppError::Conflict("This step has not failed.".into()))?;
        let (source, index) = (self.source(user, &path)?, steps.iter().filter(|it| it.phase == Phase::Step).count());
        let plan = self.plan_of(std::slice::from_ref(&path), self.run(place.run)?.environment.as_deref())?;
        let now = plan.cases.first().and_then(|case| case.steps.iter().filter(|it| it.phase == Phase::Step).nth(index));
        match now.is_some_and(|now| now.summary == result.summary) {
            true => Ok(FailedStep { path, result, index, source }),
            false => Err(AppError::Conflict("This step has been changed since that run. Run the case again.".into())),
        }
    }

    pub fn fix_step(&self, user: &User, place: StepPlace, changes: &Changes, seen: Revision) -> Result<ProjectPath> {
        let failed = self.failed_step(user, place)?;
        self.save_document(user, &failed.path, failed.changed(changes)?.0, Some(seen), None).map(|()| failed.path)
    }

    /// Saves one of a survey's drafts beside the case that made it.
    pub fn keep_draft(&self, user: &User, place: StepPlace, number: usize) -> Result<ProjectPath> {
        let (path, mut steps) = self.steps_up_to(place)?;
        let draft = steps.pop().and_then(|step| step.model?.drafts.into_iter().nth(number));
        let draft = draft.ok_or_else(|| AppError::NotFound("The step has no such draft.".into()))?;
        let new = NewCase { folder: &path.parent(), name: None, bug: None, environment: None };
        self.create_case(user, &new, yaml::read_case(draft.yaml.as_bytes())?)
    }

    /// Makes a case that surveys one screen, and runs it.
    pub fn start_exploring(&self, user: &User, folder: &ProjectPath, start: &str) -> Result<i64> {
        user.require(Role::Editor)?;
        self.model(None)?.ok_or_else(|| {
            AppError::BadInput("Exploring needs a model. An admin can add one under Settings, Models.".into())
        })?;
        let start = Some(start.trim()).filter(|start| !start.is_empty()).unwrap_or("/");
        let id = (1..).map(|number| format!("EXPLORE-{number}")).find(|id| self.index.with_id(id).is_empty());
        let case = serde_json::json!({"id": id, "title": format!("Explore {start}"), "tags": ["explore"], "steps": [{"explore": start}]});
        let path = self.create_case(
            user,
            &NewCase { folder, name: None, bug: None, environment: None },
            Node::from_json(&case),
        )?;
        self.start_run(user, &[path], None)
    }

    /// Where a run's case is now, and its results up to and with one step.
    fn steps_up_to(&self, StepPlace { run, position, step }: StepPlace) -> Result<(ProjectPath, Vec<StepResult>)> {
        let case = self.run_case(run, position)?;
        let path = case.present_file.ok_or_else(|| AppError::NotFound("The case has been deleted.".into()))?;
        let steps = case.steps.get(..=step).ok_or_else(|| AppError::NotFound("The case has no such step.".into()))?;
        Ok((path, steps.iter().map(|shown| shown.result.clone()).collect()))
    }
}
