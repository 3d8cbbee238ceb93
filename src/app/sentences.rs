//! The project's sentences that the grammar does not understand, and making procedures of them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::{Action, App, AppError, Result, User};
use crate::case::catalogue::Op;
use crate::case::{Node, Step};
use crate::formats::yaml;
use crate::phrase::Lesson;
use crate::project::{Environment, Expect, PROCEDURES_FOLDER, ProjectPath};
use crate::run::{Explanation, Library, Misread};

const MOST_LISTED: usize = 200;

/// The last census, with the generation of the files and the environment that it was taken for.
pub(super) type Kept = Mutex<Option<(u64, Environment, Arc<Census>)>>;

pub struct Census {
    /// Of all cases. Conditions are not steps.
    pub steps: usize,
    pub steps_that_run_alone: usize,
    /// The commonest, in that order.
    pub unread: Vec<UnreadSentence>,
    pub unread_total: usize,
}

/// Sentences that one phrase would stand for.
pub struct UnreadSentence {
    /// One of them.
    pub misread: Misread,
    pub lesson: Option<Lesson>,
    pub is_action: bool,
    pub uses: Uses,
}

#[derive(Clone)]
pub struct Uses {
    pub count: usize,
    /// The first case that has it.
    pub case: ProjectPath,
}

/// All that decides how a step is read.
#[derive(PartialEq, Eq, Hash)]
struct Wording {
    verb: String,
    action: Option<String>,
    expected: Option<String>,
    is_step: bool,
}

type Tally = HashMap<Wording, (Step, Uses)>;

impl Uses {
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        if other.case < self.case {
            self.case = other.case.clone();
        }
    }
}

impl App {
    /// The procedures, with the pages and data of this environment, or else of the default one.
    pub fn library(&self, environment: Option<&str>) -> Library {
        Library::new(&self.project, self.procedures(), &self.environment_or_none(environment))
    }

    fn environment_or_none(&self, name: Option<&str>) -> Environment {
        let name = name.filter(|name| !name.is_empty());
        self.config().ok().and_then(|config| config.environment(name).ok()?.cloned()).unwrap_or_default()
    }

    /// Reads every case, unless nothing has changed since the last time.
    pub fn census(&self) -> Arc<Census> {
        let mut kept = self.census.lock();
        let (generation, environment) = (self.generation(), self.environment_or_none(None));
        match &*kept {
            Some((then, of, census)) if (*then, of) == (generation, &environment) => census.clone(),
            _ => {
                let census = Census::of(self.tally(), &Library::new(&self.project, self.procedures(), &environment));
                kept.insert((generation, environment, census.into())).2.clone()
            }
        }
    }

    /// Steps that are worded alike are counted together, so that each wording is read once.
    fn tally(&self) -> Tally {
        let enter = |tally: &mut Tally, wording, step, uses: Uses| {
            tally.entry(wording).and_modify(|(_, known)| known.add(&uses)).or_insert((step, uses));
        };
        let project = self.project.remembering();
        let entries = self.index.entries();
        let cases = entries.par_iter().filter(|entry| entry.is_case);
        let tallies = cases.fold(Tally::new, |mut tally, entry| {
            let Ok(case) = project.read_case(&entry.path) else { return tally };
            let conditions = case.preconditions.iter().chain(&case.postconditions);
            let conditions = conditions.map(|sentence| (Step::expecting(sentence, 0), false));
            for (step, is_step) in conditions.chain(case.steps.into_iter().map(|step| (step, true))) {
                let wording = Wording {
                    verb: step.command.callee().unwrap_or(step.command.verb.name).to_owned(),
                    action: step.action.clone().filter(|_| step.command.verb.op == Op::Interact),
                    expected: step.expected.clone(),
                    is_step,
                };
                enter(&mut tally, wording, step, Uses { count: 1, case: entry.path.clone() });
            }
            tally
        });
        tallies.reduce(Tally::new, |mut all, part| {
            part.into_iter().for_each(|(wording, (step, uses))| enter(&mut all, wording, step, uses));
            all
        })
    }

    /// Makes an empty procedure with the sentence as its phrase, unless one has that phrase already.
    pub fn teach(&self, user: &User, sentence: &str) -> Result<ProjectPath> {
        let refusal = || AppError::BadInput("This text cannot be a phrase. Write one short sentence.".into());
        let Lesson { phrase, parameters, name, .. } = Lesson::of(sentence).ok_or_else(refusal)?;
        let procedures = self.procedures();
        let mut files = procedures.own().map(|(_, file)| file);
        let known = files.find(|file| file.procedure.as_ref().is_ok_and(|it| it.phrases.contains(&phrase)));
        if let Some(path) = known.and_then(|file| file.path.clone()) {
            return Ok(path);
        }
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        let name = names.find(|name| procedures.get(name).is_none()).unwrap_or_default();
        let path = ProjectPath::parse(&format!("{PROCEDURES_FOLDER}/{name}.yaml"))?;
        let document = serde_json::json!({"title": phrase, "parameters": parameters, "phrases": [phrase], "steps": []});
        self.writer(user)?.put(
            &path,
            yaml::write(&Node::from_json(&document)).as_bytes(),
            Expect::New,
            Action::Created,
        )?;
        Ok(path)
    }
}

impl Census {
    fn of(tally: Tally, library: &Library) -> Self {
        let explain = |(wording, (step, uses)): (Wording, (Step, Uses))| {
            let Explanation { action, expected, runs_alone } = Explanation::of(&step, library);
            let meanings = action.into_iter().map(|it| (it, true)).chain(expected.into_iter().map(|it| (it, false)));
            let unread = meanings.filter_map(|(meaning, is_action)| {
                let misread = meaning.err()?;
                Some(UnreadSentence { lesson: Lesson::of(&misread.sentence), misread, is_action, uses: uses.clone() })
            });
            (if wording.is_step { uses.count } else { 0 }, runs_alone, unread.collect::<Vec<_>>())
        };
        let (mut steps, mut steps_that_run_alone, mut groups) = (0, 0, HashMap::new());
        for (count, runs_alone, unread) in tally.into_par_iter().map(explain).collect::<Vec<_>>() {
            steps += count;
            steps_that_run_alone += if runs_alone { count } else { 0 };
            for sentence in unread {
                let key = sentence.lesson.as_ref().map_or(&sentence.misread.sentence, |lesson| &lesson.key).clone();
                groups.entry((key, sentence.is_action)).or_insert_with(Vec::new).push(sentence);
            }
        }
        let mut unread: Vec<_> = groups.into_values().filter_map(UnreadSentence::for_all).collect();
        unread.sort_unstable_by(|a, b| b.rank().cmp(&a.rank()));
        let unread_total = unread.len();
        unread.truncate(MOST_LISTED);
        Self { steps, steps_that_run_alone, unread, unread_total }
    }
}

impl UnreadSentence {
    /// The commonest of a group, with the uses of all.
    fn for_all(mut group: Vec<Self>) -> Option<Self> {
        group.sort_unstable_by(|a, b| a.rank().cmp(&b.rank()));
        let mut commonest = group.pop()?;
        group.iter().for_each(|other| commonest.uses.add(&other.uses));
        Some(commonest)
    }

    /// An action comes before an expectation, because it stops its case.
    fn rank(&self) -> impl Ord {
        (self.uses.count, self.is_action, std::cmp::Reverse(&self.misread.sentence))
    }
}
