//! Runs one case from its first step to its cleanup, and gives its verdict.

use tokio::time::Instant;

use super::engine::{Engine, PASSED_PICTURE_WIDTH};
use super::script::Item;
use super::steps::{Judgement, Performer};
use super::task::Task;
use super::variables::Variables;
use super::{CaseResult, Classification, Evidence, Outcome, Phase, PlannedCase, RunEvent, StepResult};
use crate::browser::{Faults, Page};

const FULL_PICTURE_WIDTH: u32 = 1280;
const UNCHECKED: &str = "Only the model says that this was done. Add `expected`, or a check after it.";
const CANCELLED: &str = "The run was cancelled.";

/// A case that passes only when it is tried again is flaky, which is a warning.
pub async fn run(engine: &Engine, index: usize, planned: &PlannedCase) -> CaseResult {
    let mut result = attempt(engine, index, planned, 1).await;
    for number in (2..).take(engine.settings.retries) {
        if result.verdict != Outcome::Failed || engine.cancel.is_cancelled() {
            break;
        }
        let mut again = attempt(engine, index, planned, number).await;
        again.duration_ms += result.duration_ms;
        again.usage += result.usage;
        result.usage = again.usage;
        // An attempt that could not be made, or was cancelled, says nothing against the failure.
        if !again.verdict.is_pass() && again.verdict != Outcome::Failed {
            break;
        }
        again.earlier_failures = std::mem::take(&mut result.earlier_failures);
        again.earlier_failures.extend(result.steps.into_iter().find(|step| step.outcome == Outcome::Failed));
        if again.verdict.is_pass() {
            let message = format!("Flaky: it passed in attempt {number}. Before that: {}", result.message);
            (again.verdict, again.flaky, again.message) = (Outcome::Warning, true, message);
        }
        result = again;
    }
    result
}

async fn attempt(engine: &Engine, index: usize, planned: &PlannedCase, number: usize) -> CaseResult {
    let (script, secrets) = (&planned.script, &engine.settings.secrets);
    let redactor = script.redactor(secrets.values(), &|name| secrets.get(name));
    let (variables, obstacle) = match variables_for(engine, planned) {
        Ok(variables) => (variables, None),
        Err(obstacle) => (Variables::default(), Some(obstacle)),
    };
    let performer = Performer::new(engine, &planned.file, script, variables, redactor);
    let mut run = CaseRun { engine, index, attempt: number, planned, performer, steps: Vec::new() };
    let (start, (runner, logs)) = (Instant::now(), script.needs());
    let (verdict, message) = if engine.cancel.is_cancelled() {
        (Outcome::Skipped, CANCELLED.to_owned())
    } else {
        engine.emit(RunEvent::CaseStarted { case: index });
        match obstacle {
            Some(obstacle) => obstacle,
            None => {
                engine.cancel.run_until_cancelled(run.performer.mark_logs(&logs)).await;
                engine.cancel.run_until_cancelled(run.performer.lease_device()).await;
                let ending = run.all_steps().await;
                run.performer.release_device().await;
                ending
            }
        }
    };
    while run.steps.len() < planned.steps.len() {
        run.steps.push(run.result_of(Judgement::nothing_done()));
    }
    let (title, message) = (run.performer.redactor.publish(&planned.title), run.performer.redactor.publish(&message));
    CaseResult {
        duration_ms: start.elapsed().as_millis() as u64,
        usage: run.performer.model_usage(),
        steps: run.steps,
        runner,
        ..CaseResult::without_steps(&planned.id, &title, planned.file.as_str(), verdict, &message)
    }
}

/// The error is the verdict of a case that cannot start, and the reason.
fn variables_for(engine: &Engine, planned: &PlannedCase) -> Result<Variables, (Outcome, String)> {
    let PlannedCase { script, problems, file, .. } = planned;
    if !problems.is_empty() {
        let told: Vec<String> = problems.iter().map(|problem| problem.in_file(file)).collect();
        return Err((Outcome::Blocked, told.join("\n")));
    }
    if let Some(obstacle) = &script.obstacle {
        return Err(obstacle.clone());
    }
    let mut variables = script.variables.clone();
    variables.reseed();
    if let Some(folder) = &script.site {
        let unserved = |error| (Outcome::Blocked, format!("The `site` cannot be served: {error}."));
        variables.declare("base_url", Some(engine.site_url(folder).map_err(unserved)?.trim_end_matches('/')));
    }
    Ok(variables)
}

struct CaseRun<'a> {
    engine: &'a Engine,
    index: usize,
    /// From 1.
    attempt: usize,
    planned: &'a PlannedCase,
    performer: Performer<'a>,
    steps: Vec<StepResult>,
}

impl<'a> CaseRun<'a> {
    async fn all_steps(&mut self) -> (Outcome, String) {
        // Once a step has stopped the case only cleanup runs, and a stop there ends only its own list.
        let mut stopped_by: Option<&Item> = None;
        let mut unmet_precondition = None;
        let items: &'a [Item] = &self.planned.script.items;
        for (at, item) in items.iter().enumerate() {
            let phase = item.listed.phase;
            let is_in_list_of =
                |other: &Item| phase != Phase::Undo && (other.listed.phase, &other.file) == (phase, &item.file);
            if phase.is_cleanup() && !items[..at].last().is_some_and(is_in_list_of) {
                self.performer.begin_cleanup();
            }
            let mut goes_on = false;
            let mut result = if stopped_by.is_some_and(|by| !phase.is_cleanup() || is_in_list_of(by)) {
                self.result_of(Judgement::new(Outcome::Skipped, "An earlier step stopped the case."))
            } else if item.is_unchecked() && !self.performer.has_model() {
                self.result_of(Judgement::new(Outcome::Skipped, "Not checked: nothing could read this precondition."))
            } else {
                let next = items.get(at + 1).filter(|next| !next.listed.phase.is_cleanup() || is_in_list_of(next));
                self.step(at, item, next.and_then(Item::task), &mut goes_on).await
            };
            if item.is_unchecked() && result.outcome == Outcome::Inconclusive {
                (result.outcome, result.classification) = (Outcome::Skipped, None);
                result.message.insert_str(0, "Not checked. ");
            }
            if result.outcome == Outcome::Blocked || result.outcome == Outcome::Failed && !goes_on {
                stopped_by = Some(item);
            }
            if (phase, result.outcome) == (Phase::Precondition, Outcome::Failed) {
                result.found.get_or_insert_default();
                unmet_precondition = Some(format!("A precondition did not hold. {}", result.message));
            }
            if let Some((outcome, classification)) = meaning_in(phase, result.outcome, goes_on) {
                (result.outcome, result.classification) = (outcome, Some(classification));
            }
            self.engine.emit(RunEvent::StepEnded { case: self.index, step: at, result: result.clone() });
            self.steps.push(result);
        }
        for at in self.performer.unchecked_items() {
            if let Some(step) = self.steps.get_mut(at).filter(|step| step.outcome.is_pass()) {
                (step.outcome, step.classification) = (Outcome::Inconclusive, Some(Classification::NotJudged));
                step.message = UNCHECKED.to_owned();
            }
        }
        let verdict = self.steps.iter().map(|step| step.outcome).fold(Outcome::Skipped, Outcome::worst);
        let is_own = |step: &&StepResult| matches!(step.phase, Phase::Step | Phase::Postcondition);
        let own = || self.steps.iter().filter(is_own);
        let is_idle = |step: &StepResult| {
            step.outcome == Outcome::Skipped || ["set", "wait", "new_session"].contains(&step.verb.as_str())
        };
        match unmet_precondition {
            Some(message) if verdict != Outcome::Failed => (Outcome::Skipped, message),
            // A setup that passed says nothing about the case.
            _ if verdict.worst(Outcome::Warning) == Outcome::Warning
                && own().all(is_idle)
                && own().any(|step| step.outcome == Outcome::Skipped) =>
            {
                (Outcome::Skipped, "The conditions of its steps let none of them run.".into())
            }
            _ => (verdict, self.reason_for(verdict)),
        }
    }

    /// Sets `goes_on` if all that failed was under `continue_on_error`.
    async fn step(&mut self, at: usize, item: &'a Item, next: Option<&'a Task>, goes_on: &mut bool) -> StepResult {
        let start = Instant::now();
        let performing = self.performer.perform(at, item, next, &self.planned.script.items[at + 1..]);
        let judgement = match item.listed.phase.is_cleanup() {
            true => Some(performing.await),
            false => self.engine.cancel.run_until_cancelled(performing).await,
        };
        let duration_ms = start.elapsed().as_millis() as u64;
        let (judge, model) = self.performer.take_model_work();
        let Some(mut judgement) = judgement else {
            return StepResult {
                duration_ms,
                ..self.result_of(Judgement::blocked(CANCELLED).classified(Classification::Cancelled))
            };
        };
        *goes_on = judgement.goes_on;
        let is_last = next.is_none() && !item.listed.phase.is_cleanup();
        let wants_outline = judgement.is_deviation() || is_last && self.engine.settings.evidence == Evidence::Steps;
        let Faults { console, failed_requests } = self.performer.page().map(Page::take_faults).unwrap_or_default();
        if wants_outline || !console.is_empty() || !failed_requests.is_empty() {
            self.performer.hide_page_cookies().await;
        }
        let picture = self.picture(&mut judgement).await;
        let outline = match self.performer.page().filter(|_| wants_outline) {
            Some(page) => page.outline().await.ok().filter(|outline| !outline.is_empty()),
            None => None,
        };
        let result =
            StepResult { duration_ms, picture, outline, console, failed_requests, ..self.unpublished(judgement) };
        self.performer.redactor.publish_step(StepResult { judge, model: model.map(Box::new), ..result })
    }

    /// Saves the step's picture and gives its name, or notes why there is none.
    async fn picture(&self, judgement: &mut Judgement) -> Option<String> {
        let settings = &self.engine.settings;
        let is_wanted = self.engine.pictures_every_step() || !judgement.outcome.is_pass();
        let folder = settings.evidence_dir.as_ref().filter(|_| is_wanted)?;
        let page = self.performer.page().filter(|_| judgement.outcome != Outcome::Skipped)?;
        let is_secret = |text: &str| self.performer.redactor.finds_secret_shown(text);
        let width = if judgement.outcome.is_pass() { PASSED_PICTURE_WIDTH } else { FULL_PICTURE_WIDTH };
        let Some(picture) =
            page.picture(width, (!self.performer.redactor.is_empty()).then_some(&is_secret)).await.ok()?
        else {
            judgement.note("There is no picture, because the page showed a secret.");
            return None;
        };
        let attempt = if self.attempt > 1 { format!("-{}", self.attempt) } else { String::new() };
        let name = format!("{}-{}{attempt}.jpg", self.index + 1, self.steps.len() + 1);
        let saving = async {
            tokio::fs::create_dir_all(folder).await?;
            tokio::fs::write(folder.join(&name), picture).await
        };
        saving
            .await
            .map(|()| name)
            .inspect_err(|error| judgement.note(&format!("Its picture could not be saved: {error}.")))
            .ok()
    }

    /// The result of the next step.
    fn result_of(&self, judgement: Judgement) -> StepResult {
        self.performer.redactor.publish_step(self.unpublished(judgement))
    }

    fn unpublished(&self, judgement: Judgement) -> StepResult {
        let classification = judgement.issue();
        let Judgement { outcome, message, mismatch, checks, answer, inspected, .. } = judgement;
        let (observations, captures) = (inspected.observations, inspected.captures);
        let (expected, found, nearest) =
            mismatch.map(|it| (Some(it.expected), Some(it.found), it.nearest)).unwrap_or_default();
        let planned = &self.planned.steps[self.steps.len()];
        let expected = expected.or_else(|| planned.expected.clone().filter(|_| outcome == Outcome::Passed));
        let pending = StepResult::pending(planned);
        StepResult {
            outcome,
            message,
            expected,
            found,
            nearest,
            classification,
            checks,
            answer,
            observations,
            captures,
            ..pending
        }
    }

    /// The message of the first step that has the case's verdict, with that step's place.
    fn reason_for(&self, verdict: Outcome) -> String {
        let Some(at) = self.steps.iter().position(|step| step.outcome == verdict && verdict != Outcome::Passed) else {
            return String::new();
        };
        let step = &self.steps[at];
        let number = self.steps[..=at].iter().filter(|earlier| earlier.phase == step.phase).count();
        let place = match step.phase {
            Phase::Step => "Step",
            Phase::Emulator => "Emulator step",
            Phase::Before => "`before` step",
            Phase::Setup => "Setup step",
            Phase::Precondition => "Precondition",
            Phase::Postcondition => "Postcondition",
            Phase::Undo => "Undo step",
            Phase::Teardown => "Teardown step",
            Phase::After => "`after` step",
        };
        format!("{place} {number}: {}", step.message)
    }
}

/// What a step's own outcome means in its part of the case, if that is something else.
fn meaning_in(phase: Phase, outcome: Outcome, goes_on: bool) -> Option<(Outcome, Classification)> {
    match (phase, outcome) {
        (Phase::Emulator | Phase::Before | Phase::Setup, Outcome::Failed) if !goes_on => {
            Some((Outcome::Blocked, Classification::SetupFailed))
        }
        (Phase::Precondition, Outcome::Failed) => Some((Outcome::Skipped, Classification::PreconditionUnmet)),
        (Phase::Undo | Phase::Teardown | Phase::After, Outcome::Failed | Outcome::Blocked) => {
            Some((Outcome::Warning, Classification::CleanupFailed))
        }
        _ => None,
    }
}
