//! Keeps a way only once a check has held after it. Until then, only the model says that it was the right one.

use crate::project::ProjectPath;
use crate::run::agent::{STABLE_RUNS, Trace, Traces, trace_keys};
use crate::run::script::Item;
use crate::run::steps::{Judgement, Performer};
use crate::run::task::Task;
use crate::run::{Outcome, Phase};

/// Where a step's trace is kept.
pub(super) struct Place {
    /// `None` for a step of no file of the project.
    owner: Option<ProjectPath>,
    key: String,
    /// The keys of all the steps in its list.
    live: Vec<String>,
}

pub(super) struct Lesson {
    place: Place,
    trace: Trace,
    /// The index of the case's item that took the way.
    item: usize,
    is_checked: bool,
    is_cleanup: bool,
}

impl<'a> Performer<'a> {
    pub(super) fn place_of(&self, task: &Task) -> Place {
        let is_it = |other: &&Task| std::ptr::eq(*other, task);
        let (items, path) = (&self.agent.script.items, &self.agent.script.path);
        let own = items.iter().find(|item| item.task().is_some_and(|it| is_it(&it))).map(|own| {
            let is_beside = |item: &&Item| (item.listed.phase, &item.file) == (own.listed.phase, &own.file);
            let tasks: Vec<&Task> = items.iter().filter(is_beside).filter_map(Item::task).collect();
            (own.file.as_deref().unwrap_or(path.as_str()), own.listed.phase, tasks)
        });
        let called = || {
            let lists =
                self.library.prepared().flat_map(|it| [(it, Phase::Step, &it.steps), (it, Phase::Undo, &it.undo)]);
            let mut lists = lists.map(|(it, phase, tasks)| (it.file.as_str(), phase, tasks.iter().collect::<Vec<_>>()));
            lists.find(|(.., tasks)| tasks.iter().any(is_it))
        };
        let Some((file, phase, tasks)) = own.or_else(called) else {
            return Place { owner: None, key: String::new(), live: Vec::new() };
        };
        let live = trace_keys(phase, tasks.iter().map(|task| &task.step));
        let key = tasks.iter().position(is_it).map(|at| live[at].clone()).unwrap_or_default();
        Place { owner: file.parse().ok(), key, live }
    }

    pub(super) async fn traces_at(&self, place: &Place) -> Vec<Trace> {
        let (project, Some(owner)) = (self.library.project().clone(), place.owner.clone()) else { return Vec::new() };
        let stored = tokio::task::spawn_blocking(move || Traces::read(&project, &owner)).await.unwrap_or_default();
        stored.all.into_iter().filter(|trace| trace.key == place.key).collect()
    }

    pub(super) fn learn(&mut self, place: Place, trace: Trace, is_checked: bool) {
        let (trace, is_cleanup) = (Trace { key: place.key.clone(), ..trace }, self.is_cleaning);
        self.agent.lessons.push(Lesson { place, trace, item: self.calls.item, is_checked, is_cleanup });
    }

    /// A check of the case's own has held.
    pub(in crate::run::steps) fn note_check(&mut self) {
        if !self.is_cleaning {
            self.agent.lessons.iter_mut().for_each(|lesson| lesson.is_checked = true);
        }
    }

    /// After an item: stores the ways that it has borne out, and gives up those that it has not.
    pub(in crate::run::steps) async fn settle_lessons(&mut self, judgement: &mut Judgement) {
        let mut changed = Vec::new();
        for mut lesson in std::mem::take(&mut self.agent.lessons) {
            let runs = lesson.trace.runs;
            lesson.trace.runs = match judgement.outcome {
                _ if lesson.is_cleanup != self.is_cleaning => runs,
                Outcome::Passed | Outcome::Warning if lesson.is_checked || lesson.is_cleanup => {
                    (runs + 1).min(STABLE_RUNS)
                }
                // A way that is new goes. One that was replayed is no longer stable, though the application may be at fault.
                Outcome::Failed => runs.min(1),
                Outcome::Blocked => runs,
                _ => {
                    self.agent.lessons.push(Lesson { is_checked: false, ..lesson });
                    continue;
                }
            };
            if lesson.is_cleanup != self.is_cleaning {
                self.agent.lessons.push(lesson);
            } else if lesson.trace.runs != runs && !self.engine.settings.is_frozen {
                changed.push((lesson, runs == 0));
            }
        }
        for (Lesson { place: Place { owner, live, .. }, trace, .. }, is_new) in changed {
            if self.redactor.finds_secret(&format!("{} {}", trace.step, trace.text())) {
                judgement.note("No trace was kept, because it would hold a secret.");
                continue;
            }
            let (project, Some(owner)) = (self.library.project().clone(), owner) else { continue };
            let keep = move || Traces::keep(&project, &owner, &trace, &live);
            if !is_new {
                // Only its count has changed, which is not worth a replay's time.
                self.engine.chores.lock().push(tokio::task::spawn_blocking(move || drop(keep())));
            } else if let Ok(Err(error)) = tokio::task::spawn_blocking(keep).await {
                judgement.note(&format!("No trace could be kept: {error}."));
            }
        }
    }

    /// The items, outside of cleanup, whose ways nothing has checked.
    pub fn unchecked_items(&self) -> Vec<usize> {
        self.agent.lessons.iter().filter(|lesson| !lesson.is_cleanup).map(|lesson| lesson.item).collect()
    }
}
