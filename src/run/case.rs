//! Runs one case from its first step to its cleanup, and gives its verdict.

use tokio::time::Instant;

use super::engine::Engine;
use super::script::{Expectation, Item};
use super::steps::{Judgement, Performer};
use super::{CaseResult, Evidence, Outcome, Phase, PlannedCase, Redactor, RunEvent, StepResult};

/// Longer texts of a page are cut, after secrets are removed from them.
const LONGEST_TEXT: usize = 1000;
const FULL_PICTURE_WIDTH: u32 = 1280;
/// Still legible, and cheaper to take and to keep for every step.
const PASSED_PICTURE_WIDTH: u32 = 800;
const CANCELLED: &str = "The run was cancelled.";

pub async fn run(engine: &Engine, index: usize, planned: &PlannedCase) -> CaseResult {
    let secrets = &engine.settings.secrets;
    let redactor = planned.script.redactor(secrets.values(), &|name| secrets.get(name));
    let mut run = CaseRun { engine, index, planned, redactor, steps: Vec::new() };
    let start = Instant::now();
    let (verdict, message) = if engine.cancel.is_cancelled() {
        (Outcome::Skipped, CANCELLED.to_owned())
    } else {
        engine.emit(RunEvent::CaseStarted { case: index });
        match run.performer() {
            Ok(performer) => run.all_steps(performer).await,
            Err(obstacle) => (Outcome::Blocked, obstacle),
        }
    };
    while run.steps.len() < planned.steps.len() {
        run.steps.push(run.result_of(Judgement::new(Outcome::Skipped, "")));
    }
    CaseResult {
        id: planned.id.clone(),
        title: run.publishable(&planned.title),
        file: planned.file.to_string(),
        verdict,
        duration_ms: start.elapsed().as_millis() as u64,
        message: run.publishable(&message),
        steps: run.steps,
    }
}

struct CaseRun<'a> {
    engine: &'a Engine,
    index: usize,
    planned: &'a PlannedCase,
    redactor: Redactor,
    steps: Vec<StepResult>,
}

impl<'a> CaseRun<'a> {
    /// The error says why the case cannot start.
    fn performer(&self) -> Result<Performer<'a>, String> {
        let PlannedCase { script, problems, file, .. } = self.planned;
        if !problems.is_empty() {
            return Err(problems.iter().map(|problem| problem.in_file(file)).collect::<Vec<_>>().join("\n"));
        }
        if let Some(obstacle) = &script.obstacle {
            return Err(obstacle.clone());
        }
        let mut variables = script.variables.clone();
        if let Some(folder) = &script.site {
            let url = self.engine.site_url(folder).map_err(|error| format!("The `site` cannot be served: {error}."))?;
            variables.declare("base_url", Some(url.trim_end_matches('/')));
        }
        Ok(Performer::new(self.engine, variables))
    }

    async fn all_steps(&mut self, mut performer: Performer<'_>) -> (Outcome, String) {
        // Once a step has stopped the case only cleanup runs, and a stop there ends only its own list.
        let mut stopped_by: Option<&Item> = None;
        let mut unmet_precondition = None;
        for item in &self.planned.script.items {
            let phase = item.listed.phase;
            let is_stopped =
                stopped_by.is_some_and(|by| !phase.is_cleanup() || (by.listed.phase, &by.file) == (phase, &item.file));
            let mut result = if is_stopped {
                self.result_of(Judgement::new(Outcome::Skipped, "An earlier step stopped the case."))
            } else if phase == Phase::Precondition && matches!(item.expectations[..], [Expectation::Unread(_)]) {
                self.result_of(Judgement::new(Outcome::Skipped, "Not checked: nothing could read this precondition."))
            } else {
                self.attempt(&mut performer, item).await
            };
            if result.outcome == Outcome::Blocked || result.outcome == Outcome::Failed && !item.continue_on_error {
                stopped_by = Some(item);
            }
            if (phase, result.outcome) == (Phase::Precondition, Outcome::Failed) {
                result.found.get_or_insert_default();
                unmet_precondition = Some(format!("A precondition did not hold. {}", result.message));
            }
            result.outcome = outcome_in(item, result.outcome);
            self.engine.emit(RunEvent::StepEnded { case: self.index, step: self.steps.len(), result: result.clone() });
            self.steps.push(result);
        }
        let verdict = self.steps.iter().map(|step| step.outcome).fold(Outcome::Skipped, Outcome::worst);
        match unmet_precondition {
            Some(message) if verdict != Outcome::Failed => (Outcome::Skipped, message),
            _ => (verdict, self.reason_for(verdict)),
        }
    }

    async fn attempt(&self, performer: &mut Performer<'_>, item: &Item) -> StepResult {
        let start = Instant::now();
        let judgement = if item.listed.phase.is_cleanup() {
            performer.replace_dead_page();
            Some(performer.perform(item, false).await)
        } else {
            let next = self.planned.steps.get(self.steps.len() + 1);
            let is_last = next.is_none_or(|next| next.phase.is_cleanup());
            self.engine.cancel.run_until_cancelled(performer.perform(item, is_last)).await
        };
        let duration_ms = start.elapsed().as_millis() as u64;
        let Some(mut judgement) = judgement else {
            return StepResult { duration_ms, ..self.result_of(Judgement::new(Outcome::Blocked, CANCELLED)) };
        };
        let picture = self.picture(performer, &mut judgement).await;
        StepResult { duration_ms, picture, ..self.result_of(judgement) }
    }

    /// Saves the step's picture and gives its name, or notes why there is none.
    async fn picture(&self, performer: &Performer<'_>, judgement: &mut Judgement) -> Option<String> {
        let settings = &self.engine.settings;
        let is_wanted = settings.evidence == Evidence::Steps || !judgement.outcome.is_pass();
        let folder = settings.evidence_dir.as_ref().filter(|_| is_wanted)?;
        let page = performer.page.as_ref()?;
        let is_secret = |text: &str| self.redactor.finds_secret(text);
        let width = if judgement.outcome.is_pass() { PASSED_PICTURE_WIDTH } else { FULL_PICTURE_WIDTH };
        let Some(picture) = page.picture(width, (!self.redactor.is_empty()).then_some(&is_secret)).await.ok()? else {
            judgement.note("There is no picture, because the page showed a secret.");
            return None;
        };
        let name = format!("{}-{}.jpg", self.index + 1, self.steps.len() + 1);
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

    /// The result of the next step. Every text of a step that leaves the runner passes through here.
    fn result_of(&self, Judgement { outcome, message, mismatch }: Judgement) -> StepResult {
        let pending = StepResult::pending(&self.planned.steps[self.steps.len()]);
        StepResult {
            summary: self.redactor.redact(&pending.summary),
            action: pending.action.as_deref().map(|action| self.redactor.redact(action)),
            outcome,
            message: self.publishable(&message),
            expected: mismatch.as_ref().map(|mismatch| self.publishable(&mismatch.expected)),
            found: mismatch.as_ref().map(|mismatch| self.publishable(&mismatch.found)),
            nearest: mismatch
                .iter()
                .flat_map(|mismatch| &mismatch.nearest)
                .map(|text| self.publishable(text))
                .collect(),
            ..pending
        }
    }

    /// Without secrets, of a readable length, and without NUL, which no database or XML file can hold.
    fn publishable(&self, text: &str) -> String {
        let text = self.redactor.redact(text).replace('\0', "\u{FFFD}");
        match text.char_indices().nth(LONGEST_TEXT) {
            Some((cut, _)) => format!("{}…", &text[..cut]),
            None => text,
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
            Phase::Before => "`before` step",
            Phase::Setup => "Setup step",
            Phase::Precondition => "Precondition",
            Phase::Postcondition => "Postcondition",
            Phase::Teardown => "Teardown step",
            Phase::After => "`after` step",
        };
        format!("{place} {number}: {}", step.message)
    }
}

/// What a step's own outcome means in its part of the case.
fn outcome_in(item: &Item, outcome: Outcome) -> Outcome {
    match (item.listed.phase, outcome) {
        (Phase::Before | Phase::Setup, Outcome::Failed) if !item.continue_on_error => Outcome::Blocked,
        (Phase::Precondition, Outcome::Failed) => Outcome::Skipped,
        (Phase::Teardown | Phase::After, Outcome::Failed | Outcome::Blocked) => Outcome::Warning,
        _ => outcome,
    }
}
