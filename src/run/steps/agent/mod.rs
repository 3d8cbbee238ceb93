//! The steps in which a language model has a part. It finds ways and gives opinions; what is measured decides.

mod answer;
mod chat;
mod explore;
mod judge;
mod learning;
mod operate;
mod turns;
mod way;

use serde_json::json;

pub(super) use self::answer::{Exchange, OpenAnswer};
use super::{Context, Judged, Judgement, Performer};
use crate::browser::Snapshot;
use crate::case::catalogue::{self, agent::Op};
use crate::model::{self, Call, Model, Tool, Usage};
use crate::run::agent::{Brief, ModelWork, tool};
use crate::run::script::Script;
use crate::run::task::{Reading, Task};
use crate::run::{Check, Judge, Outcome};

/// A longer page is shown in parts.
const LONGEST_PART: usize = 40_000;
const LONGEST_LINE: usize = 4000;
const LONGEST_GUIDANCE: usize = 16_000;
const MOST_MALFORMED: usize = 3;
const NO_FILE: &str = "Its evidence is a file, but its `action` has no click that could bring one.";
const GUIDANCE_FILES: [&str; 2] = ["rules.md", "ui.md"];

/// What one attempt at a case keeps of its dealings with the model.
pub(super) struct Agent<'a> {
    script: &'a Script,
    /// For the report of the step that is running.
    work: ModelWork,
    has_decided: bool,
    /// Since the innermost step that needs the model began.
    step_usage: Usage,
    case_usage: Usage,
    lessons: Vec<learning::Lesson>,
    /// The running step's last action was a question, so its checks are about the answer.
    pub is_answered: bool,
}

impl<'a> Agent<'a> {
    pub fn new(script: &'a Script) -> Self {
        let (work, step_usage, case_usage, lessons) = Default::default();
        Self { script, work, has_decided: false, step_usage, case_usage, lessons, is_answered: false }
    }
}

/// One question about a page.
struct Question<'q> {
    instructions: &'q str,
    task: &'q str,
    page: &'q Snapshot,
    tools: Vec<Tool>,
}

impl<'a> Performer<'a> {
    pub(super) async fn with_agent(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let mut judgement = match (task.step.command.verb.op, &task.reading) {
            (catalogue::Op::Agent(Op::Explore), _) => return self.explore(task, context).await,
            (catalogue::Op::Agent(Op::ChatAsk), _) => return self.chat(task, context).await,
            (_, Some(Err(unread))) => self.find_way(task, unread, context).await?,
            _ if task.awaited_file.is_some() => return Err(Judgement::blocked(NO_FILE)),
            (_, Some(Ok(tasks))) => self.tasks(tasks, context, &|_| None).await,
            (_, None) => Judgement::nothing_done(),
        };
        if !task.has_evidence() && !judgement.is_stop() {
            judgement.add(Judgement::new(
                Outcome::Inconclusive,
                "An `ai_step` is judged by its `evidence_spec`, and has none.",
            ));
        }
        Ok(judgement)
    }

    /// Who decided the step that has just run, and the model's part in it if it had one.
    pub fn take_model_work(&mut self) -> (Judge, Option<ModelWork>) {
        let judge = if std::mem::take(&mut self.agent.has_decided) { Judge::Model } else { Judge::Measured };
        (judge, Some(std::mem::take(&mut self.agent.work)).filter(|work| *work != ModelWork::default()))
    }

    pub fn model_usage(&self) -> Usage {
        self.agent.case_usage
    }

    fn model(&self) -> Option<&'a Model> {
        self.engine.settings.model.as_ref().filter(|_| !self.engine.settings.is_frozen)
    }

    pub fn has_model(&self) -> bool {
        self.model().is_some()
    }

    fn why_no_model(&self) -> &'static str {
        if self.engine.settings.is_frozen { "The run is frozen, so no model is called." } else { "No model is set." }
    }

    fn brief(&mut self, written: &str) -> Judged<Brief> {
        let mut redactor = self.redactor.clone();
        let brief = Brief::new(written, |text| self.expand(text), &mut redactor)?;
        self.redactor = redactor;
        Ok(brief)
    }

    /// Without secrets, and so what the model sees is what its quotes are held against.
    async fn snapshot(&mut self) -> Judged<Snapshot> {
        let page = self.open_page().await?.snapshot(None).await?;
        self.without_secrets(page).await
    }

    /// What a password field holds is a secret, whoever put it there.
    async fn without_secrets(&mut self, Snapshot { address, lines }: Snapshot) -> Judged<Snapshot> {
        let passwords = self.open_page().await?.passwords().await?;
        passwords.iter().for_each(|password| self.redactor.hide_typed(password));
        self.hide_page_cookies().await;
        let text = self.redactor.redact_foreign(&lines.join("\n"));
        let cut = |line: &str| line[..line.floor_char_boundary(LONGEST_LINE)].to_owned();
        Ok(Snapshot { address: cut(&self.redactor.redact_foreign(&address)), lines: text.lines().map(cut).collect() })
    }

    /// The `rules.md` and `ui.md` of the folders above the case, the outermost first.
    async fn guidance(&self) -> String {
        let (project, folders) = (self.library.project().clone(), self.file.ancestors().collect::<Vec<_>>());
        let read = move || {
            let files = folders.iter().flat_map(|folder| GUIDANCE_FILES.map(|name| folder.join(name))).flatten();
            let text = |file| Some(crate::formats::text(&project.read(&file).ok()?).ok()?.trim().to_owned());
            files.filter_map(text).collect::<Vec<_>>().join("\n\n")
        };
        let text = self.redactor.redact_foreign(&tokio::task::spawn_blocking(read).await.unwrap_or_default());
        match &text[..text.floor_char_boundary(LONGEST_GUIDANCE)] {
            "" => String::new(),
            text => format!("\nThe team's notes on this application:\n{text}\n"),
        }
    }

    /// The one way to the model. Each question stands alone, so a step's cost does not grow with its turns.
    async fn consult(
        &mut self,
        model: &Model,
        Question { instructions, task, page, mut tools }: Question<'_>,
    ) -> Result<Vec<Call>, model::Error> {
        let instructions = format!("{instructions}\n{}{}", include_str!("prompts/page.txt"), self.guidance().await);
        let (parts, task) = (parts_of(&page.lines), self.redactor.redact(task));
        if parts.len() > 1 {
            tools.push(tool("read", "Shows another part of this long page.", json!({"part": {"type": "integer"}})));
        }
        // A page cannot close a tag whose name it does not know.
        let tag = format!("page-{:08x}", rand::random::<u32>());
        let (mut part, mut faults, mut reminder) = (0, 0, "");
        self.agent.work.name = model.name().to_owned();
        loop {
            let extent =
                if parts.len() > 1 { format!(" part=\"{} of {}\"", part + 1, parts.len()) } else { String::new() };
            let question =
                format!("{task}\n\n<{tag}{extent}>\nAddress: {}\n{}</{tag}>{reminder}", page.address, parts[part]);
            let choice = model.choose(&instructions, &question, &tools, self.agent.step_usage).await;
            let usage = choice.as_ref().map_or_else(model::Error::usage, |choice| choice.usage);
            for total in [&mut self.agent.step_usage, &mut self.agent.work.usage, &mut self.agent.case_usage] {
                *total += usage;
            }
            match choice {
                Ok(choice) if parts.len() > 1 && choice.calls[0].tool == "read" => {
                    part = (choice.calls[0].arguments["part"].as_u64().unwrap_or(1) as usize).clamp(1, parts.len()) - 1;
                }
                Err(model::Error::Malformed { .. }) if faults + 1 < MOST_MALFORMED => {
                    (faults, reminder) =
                        (faults + 1, "\n\nYour last answer could not be used. Answer by calling a tool.");
                }
                choice => return choice.map(|choice| choice.calls),
            }
        }
    }
}

/// At least one.
fn parts_of(lines: &[String]) -> Vec<String> {
    let mut parts = vec![String::new()];
    for line in lines {
        match parts.last_mut().filter(|part| part.len() + line.len() < LONGEST_PART) {
            Some(part) => part.extend([line, "\n"]),
            None => parts.push(format!("{line}\n")),
        }
    }
    parts
}

/// The lines that have come since `before`, in the page's order.
pub(super) fn fresh_lines(before: &[String], now: &[String]) -> Vec<String> {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
    let changes = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, before, now, Some(deadline));
    let added = changes.iter().filter(|change| change.tag() != similar::DiffTag::Equal);
    added.flat_map(|change| &now[change.new_range()]).cloned().collect()
}

/// The text of an argument; empty if it is none.
fn text_in<'c>(call: &'c Call, key: &str) -> &'c str {
    call.arguments[key].as_str().unwrap_or_default().trim()
}

/// One piece of an `ai_step`'s evidence, for its report.
pub(super) fn as_check(evidence: &Reading, judged: &Judgement) -> Check {
    let name = match evidence {
        Ok(checks) => checks.iter().map(|check| check.step.summary()).collect::<Vec<_>>().join(", "),
        Err(unread) => unread.sentence.clone(),
    };
    Check { name, passed: judged.outcome.is_pass(), expected: None, found: None }
}
