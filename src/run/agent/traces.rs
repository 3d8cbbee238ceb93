//! The ways that a model has found, in one file under `_traces/` for each file of steps.

use std::collections::{HashMap, HashSet};

use crate::case::{Node, Step};
use crate::formats::yaml;
use crate::project::{Expect, Project, ProjectError, ProjectPath, Revision};
use crate::run::Phase;

/// A way that has passed this often in a row may be promoted. Counting ends here, so that the file stops changing.
pub const STABLE_RUNS: u32 = 3;
/// For a step whose way depends on its values.
const MOST_WAYS: usize = 50;
const ENDING: &str = ".trace.yaml";
const HEAD: &str =
    "# Casebook keeps here how it carried out steps in plain words. Delete an entry to have it found anew.\n";

/// A name, and the one that takes its place.
pub type Move = (ProjectPath, ProjectPath);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    pub key: String,
    /// The step's words, for a reader.
    pub step: String,
    /// A hash of the only values for which the way holds.
    pub given: Option<String>,
    /// The model found that the words also ask for a check, so they are judged on every run.
    pub verifies: bool,
    pub runs: u32,
    /// Steps in the short form.
    pub way: Vec<Node>,
}

#[derive(Debug, Default)]
pub struct Traces {
    pub all: Vec<Trace>,
    revision: Option<Revision>,
}

/// Each step's key. It changes with any of the step's words and checks, and tells equal steps of a list apart.
pub fn trace_keys<'a>(phase: Phase, steps: impl IntoIterator<Item = &'a Step>) -> Vec<String> {
    let mut seen = HashMap::<String, usize>::new();
    let key = |step: &Step| {
        let Step { command, action, expected, data, within, nth, user, .. } = step;
        let words =
            serde_json::json!([command.verb.name, command.fields.to_json(), action, expected, data, within, nth, user]);
        let earlier = seen.entry(words.to_string()).or_default();
        *earlier += 1;
        format!("{phase}-{}", &blake3::hash(format!("{words}{earlier}").as_bytes()).to_hex()[..16])
    };
    steps.into_iter().map(key).collect()
}

impl Trace {
    fn read(node: &Node) -> Option<Self> {
        let mut way = node.get("way")?.clone();
        way.forget_lines();
        Some(Self {
            key: node.text_at("key")?.to_owned(),
            step: node.text_at("step").unwrap_or_default().to_owned(),
            given: node.text_at("given").map(str::to_owned),
            verifies: node.get("verifies").is_some(),
            runs: node.text_at("runs")?.parse().ok()?,
            way: Some(way.items().to_vec()).filter(|way| !way.is_empty())?,
        })
    }

    fn node(&self) -> Node {
        let mut node = Node::empty_map();
        node.set("step", Node::text(&self.step));
        node.set("key", Node::text(&self.key));
        self.given.iter().for_each(|given| node.set("given", Node::text(given)));
        if self.verifies {
            node.set("verifies", Node::unquoted("true"));
        }
        node.set("runs", Node::unquoted(&self.runs.to_string()));
        node.set("way", Node::list(self.way.iter().cloned()));
        node
    }

    /// The way on one line, to search it.
    pub fn text(&self) -> String {
        self.way.iter().flat_map(Node::entries).map(|(_, value)| value.inline()).collect::<Vec<_>>().join(" ")
    }
}

impl Traces {
    /// `owner` is the case, setup or procedure that holds the steps.
    pub fn path_for(owner: &ProjectPath) -> Result<ProjectPath, ProjectError> {
        let name = owner.as_str();
        ProjectPath::parse(&format!("_traces/{}{ENDING}", name.strip_suffix(".yaml").unwrap_or(name)))
    }

    /// Blocks. Moves the traces of files that have moved, and gives their old and new paths. One that cannot be moved
    /// stays behind, and its ways are found anew.
    pub fn follow(project: &Project, moves: &[Move], may_write: impl Fn(&ProjectPath) -> bool) -> Vec<Move> {
        let relocated = |(old, new): &Move| {
            let moved = Self::relocate(project, old, new);
            moved.inspect_err(|error| tracing::warn!("cannot move the trace {old}: {error}")).is_ok()
        };
        Self::moving_with(project, moves).into_iter().filter(|(_, new)| may_write(new)).filter(relocated).collect()
    }

    /// Blocks. The traces of files that move, each with its new path.
    pub fn moving_with(project: &Project, moves: &[Move]) -> Vec<Move> {
        let stem = |owner| Some(Self::path_for(owner).ok()?.as_str().strip_suffix(ENDING)?.to_owned());
        let stems: HashMap<String, String> = moves.iter().filter_map(|(from, to)| stem(from).zip(stem(to))).collect();
        let folders: HashSet<&str> = stems.keys().filter_map(|stem| Some(stem.rsplit_once('/')?.0)).collect();
        let files = folders.into_iter().flat_map(|it| project.files_in(it, |_| true).unwrap_or_default());
        let with_new_path = |old: ProjectPath| {
            let whole = old.as_str().strip_suffix(ENDING)?;
            // Each of several cases in a file has a trace of its own.
            let stem = if stems.contains_key(whole) { whole } else { whole.rsplit_once('#')?.0 };
            let new = ProjectPath::parse(&format!("{}{}", stems.get(stem)?, &old.as_str()[stem.len()..])).ok()?;
            Some((old, new))
        };
        files.filter_map(with_new_path).collect()
    }

    /// Blocks. Moves a trace, also over another.
    pub fn relocate(project: &Project, old: &ProjectPath, new: &ProjectPath) -> Result<(), ProjectError> {
        let bytes = project.read(old)?;
        let expect = project.read(new).map_or(Expect::New, |stale| Expect::Revision(Revision::of(&stale)));
        if project.write(new, &bytes, expect)?.changed {
            project.remove(old, Revision::of(&bytes))?;
        }
        Ok(())
    }

    /// Blocks. What cannot be read, as after a conflict in git, is as if it had not been found yet.
    pub fn read(project: &Project, owner: &ProjectPath) -> Self {
        let Ok(bytes) = Self::path_for(owner).and_then(|path| project.read(&path)) else { return Self::default() };
        let document = yaml::read_case(&bytes).unwrap_or_default();
        let all = document.get("traces").into_iter().flat_map(Node::items).filter_map(Trace::read).collect();
        Self { all, revision: Some(Revision::of(&bytes)) }
    }

    /// Blocks. Stores a trace in place of its former self, and drops those whose steps are not among `live` any more.
    pub fn keep(project: &Project, owner: &ProjectPath, trace: &Trace, live: &[String]) -> Result<(), ProjectError> {
        let Self { mut all, revision } = Self::read(project, owner);
        let list_of = |key: &str| key.split('-').next().map(str::to_owned);
        all.retain(|other| live.contains(&other.key) || list_of(&other.key) != list_of(&trace.key));
        let rivals: Vec<usize> = (0..all.len()).filter(|at| all[*at].key == trace.key).collect();
        match rivals.iter().find(|at| all[**at].given == trace.given) {
            Some(at) => all[*at] = trace.clone(),
            None => {
                if rivals.len() >= MOST_WAYS {
                    all.remove(rivals[0]);
                }
                all.push(trace.clone());
            }
        }
        let mut document = Node::empty_map();
        document.set("traces", Node::list(all.iter().map(Trace::node)));
        let (text, expect) =
            (HEAD.to_owned() + &yaml::write(&document), revision.map_or(Expect::New, Expect::Revision));
        match project.write(&Self::path_for(owner)?, text.as_bytes(), expect) {
            // Another case has just written a trace of the same setup or procedure.
            Err(ProjectError::Stale { .. } | ProjectError::Exists(_))
                if Self::read(project, owner).revision != revision =>
            {
                Self::keep(project, owner, trace, live)
            }
            written => written.map(drop),
        }
    }
}
