//! Reads the cases of a run once, so that later edits change neither the run nor its report.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::data::Sources;
use super::lab::{self, DevicePlan};
use super::library::Library;
use super::problems::{examples, from_file, problems_of};
use super::script::{Item, Script, Surroundings};
use super::steps::web_address;
use super::{Allowance, Outcome, Phase, PlannedStep};
use crate::case::{Case, Header, Node, Problem, Step};
use crate::formats::Found;
use crate::project::{
    CONFIG_FILE, Environment, Project, ProjectError, ProjectPath, Revision, Rules, UnknownEnvironment,
};

#[derive(Debug, Clone, Default)]
pub struct PlanOptions {
    /// `None` is the project's default environment.
    pub env: Option<String>,
    /// Replaces the environment's and the cases' own.
    pub base_url: Option<String>,
    /// Replace variables of the same names from anywhere else.
    pub variables: BTreeMap<String, String>,
    /// With a model, a sentence that the grammar cannot read needs no person.
    pub has_model: bool,
}

/// A fault of the whole run. A fault of one case is among that case's `problems`.
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error(transparent)]
    Environment(#[from] UnknownEnvironment),
    #[error("the base URL `{0}` is not a web address; start it with `https://` or `http://`")]
    BaseUrl(String),
}

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub environment: Option<String>,
    /// In the order of the files. A case with `examples` is here once for each row.
    pub cases: Vec<PlannedCase>,
    /// Only a `Confinement` keeps the cases to its hosts.
    pub allowance: Allowance,
    /// The environment's.
    pub retries: u8,
}

#[derive(Debug, Clone)]
pub struct PlannedCase {
    /// Its file, or `file#key` for one of several in it.
    pub path: ProjectPath,
    pub file: ProjectPath,
    pub id: String,
    pub title: String,
    /// `None` if the file could not be read.
    pub revision: Option<Revision>,
    pub steps: Vec<PlannedStep>,
    /// No two cases that share one of these run at once.
    pub locks: Vec<String>,
    /// With any, the case is `blocked` and nothing of it runs.
    pub problems: Vec<Problem>,
    pub(super) script: Arc<Script>,
}

impl Plan {
    /// Reads files, so it blocks.
    pub fn prepare(project: &Project, files: &[ProjectPath], options: &PlanOptions) -> Result<Self, PlanError> {
        Self::with(project, options, |planner| files.iter().flat_map(|file| planner.cases_of(file)).collect())
    }

    /// As if the file at `path` held these bytes.
    pub fn of_bytes(
        project: &Project,
        path: &ProjectPath,
        bytes: &[u8],
        options: &PlanOptions,
    ) -> Result<Self, PlanError> {
        let read = crate::project::read_bytes(path, bytes);
        Self::with(project, options, |planner| planner.case_of(path, None, read.found(path)))
    }

    /// A case that has no file, as if it lay in the project's top folder and `rules` were all that there are.
    pub fn of_trial(project: &Project, document: Node, rules: Rules, options: &PlanOptions) -> Result<Self, PlanError> {
        let (path, found) = (ProjectPath::parse("trial.yaml")?, Found { document, ..Found::default() });
        Self::with(project, options, |planner| {
            planner.library.rules.get_or_init(|| rules);
            planner.case_of(&path, None, Ok(&found))
        })
    }

    fn with(
        project: &Project,
        options: &PlanOptions,
        cases: impl FnOnce(&mut Planner) -> Vec<PlannedCase>,
    ) -> Result<Self, PlanError> {
        let project = &project.remembering();
        let config = project.config()?;
        let environment = config.environment(options.env.as_deref())?;
        if let Some(url) = options.base_url.as_ref().filter(|url| web_address(url, None).is_err()) {
            return Err(PlanError::BaseUrl(url.clone()));
        }
        let nowhere = Environment::default();
        let sources = Sources { project, config: &config, environment: environment.unwrap_or(&nowhere), options };
        let library = Library::new(project, project.procedures(), sources.environment).into();
        let mut planner = Planner { sources, library, suites: HashMap::new() };
        let cases = cases(&mut planner);
        let allowance = Allowance::of(planner.sources.environment, project);
        let retries = planner.sources.environment.retries;
        Ok(Self { environment: environment.map(|environment| environment.name.clone()), cases, allowance, retries })
    }

    /// Adds the cases of another project.
    pub fn join(&mut self, other: Self) {
        self.environment = self.environment.take().or(other.environment);
        self.cases.extend(other.cases);
        self.allowance.join(other.allowance);
        self.retries = self.retries.max(other.retries);
    }
}

/// The setups and teardowns around the cases of one folder.
#[derive(Clone, Default)]
struct Suite {
    setups: Vec<Item>,
    teardowns: Vec<Item>,
    locks: Vec<String>,
    problems: Vec<Problem>,
}

struct Planner<'a> {
    sources: Sources<'a>,
    library: Arc<Library>,
    suites: HashMap<ProjectPath, Suite>,
}

impl Planner<'_> {
    /// `path` names a case, or a file and so all its cases.
    fn cases_of(&mut self, path: &ProjectPath) -> Vec<PlannedCase> {
        match self.sources.project.read_file(path) {
            Ok(read) if path.member().is_some() => self.case_of(path, Some(read.revision), read.found(path)),
            Ok(read) => {
                read.paths().flat_map(|path| self.case_of(&path, Some(read.revision), read.found(&path))).collect()
            }
            Err(error) => self.case_of(path, None, Err(error.into_problems())),
        }
    }

    fn case_of(
        &mut self,
        path: &ProjectPath,
        revision: Option<Revision>,
        found: Result<&Found, Vec<Problem>>,
    ) -> Vec<PlannedCase> {
        let nothing = Node::default();
        let document = found.as_ref().map_or(&nothing, |found| &found.document);
        let Header { id, title, .. } = Header::read(document, path.member().unwrap_or(path.stem()));
        let empty = PlannedCase {
            path: path.clone(),
            file: path.file(),
            id,
            title,
            revision,
            steps: Vec::new(),
            locks: Vec::new(),
            problems: Vec::new(),
            script: Arc::default(),
        };
        let planned = found.and_then(|found| {
            let case = found.case(path.stem())?;
            let Some(rows) = examples(document)? else {
                return Ok(vec![self.plan(empty.clone(), &case, document, &Node::default())]);
            };
            let with_row = |(row, number)| {
                let (id, title) = (format!("{}[{number}]", empty.id), format!("{} (example {number})", empty.title));
                self.plan(PlannedCase { id, title, ..empty.clone() }, &case, document, row)
            };
            Ok(rows.iter().zip(1..).map(with_row).collect())
        });
        planned.unwrap_or_else(|problems| vec![PlannedCase { problems, ..empty }])
    }

    fn plan(&mut self, planned: PlannedCase, case: &Case, document: &Node, row: &Node) -> PlannedCase {
        let (library, Sources { project, config, environment, options }) = (&self.library, &self.sources);
        let suite = self.suites.entry(planned.file.parent());
        let suite = suite.or_insert_with(|| suite_around(project, &planned.file, library)).clone();
        let own_or_projects = |phase, own: &Option<Vec<Step>>, projects: &[Step]| match own {
            Some(steps) => Item::steps(phase, None, steps, library),
            None => Item::steps(phase, Some(CONFIG_FILE), projects, library),
        };
        let around = Surroundings {
            device: DevicePlan::of(case, document, library, environment, options.variables.contains_key(lab::SERIAL)),
            opening: [own_or_projects(Phase::Before, &case.before, &config.before), suite.setups].concat(),
            closing: [suite.teardowns, own_or_projects(Phase::After, &case.after, &config.after)].concat(),
        };
        let mut script = Script::of(case, document, around, library.clone());
        let has_no_steps = || (Outcome::Blocked, "The case has no steps, so there is nothing to check.".to_owned());
        script.obstacle = case.steps.is_empty().then(has_no_steps);
        (script.path, script.has_model) = (planned.path.clone(), self.sources.options.has_model);
        self.sources.supply(&mut script, &planned.file, case, document, row);

        let redactor = script.redactor(std::iter::empty(), &|_| None);
        let listed = |item: &Item| PlannedStep {
            summary: redactor.redact(&item.listed.summary),
            action: item.listed.action.as_deref().map(|action| redactor.redact(action)),
            expected: item.listed.expected.as_deref().map(|expected| redactor.redact(expected)),
            ..item.listed.clone()
        };
        let mut problems = suite.problems;
        problems.extend(problems_of(&script).into_iter().chain(script.tree_problems()));
        let mut locks = [suite.locks, case.locks.clone()].concat();
        locks.extend(lab::serial_lock(&script, document));
        locks.sort_unstable();
        locks.dedup();
        let (title, steps) = (redactor.redact(&planned.title), script.items.iter().map(listed).collect());
        PlannedCase { title, steps, locks, problems, script: Arc::new(script), ..planned }
    }
}

fn suite_around(project: &Project, case: &ProjectPath, library: &Library) -> Suite {
    let frames = project.suite_frames(case);
    let mut suite = Suite::default();
    let mut read = |phase, file: &ProjectPath| match project.read_case(file) {
        Ok(frame) => {
            let steps = library.framed(&frame.preconditions, &frame.steps_and_postconditions());
            suite.locks.extend(frame.locks);
            Item::steps(phase, Some(file.as_str()), &steps, library)
        }
        Err(error) => {
            suite.problems.extend(error.into_problems().into_iter().map(|it| from_file(file.as_str(), it)));
            Vec::new()
        }
    };
    let setups = frames.setups.iter().flat_map(|file| read(Phase::Setup, file)).collect();
    let teardowns = frames.teardowns.iter().rev().flat_map(|file| read(Phase::Teardown, file)).collect();
    Suite { setups, teardowns, ..suite }
}
