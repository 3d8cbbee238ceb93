//! `_plans/NAME.yaml`: which cases run together, where, when, and who is told.

mod read;
mod schedule;
mod selector;

use std::path::Path;

pub use schedule::Schedule;
pub use selector::Selector;

use super::{Project, ProjectError, ProjectPath};
use crate::case::Problem;

const FOLDER: &str = "_plans";

#[derive(Debug, Clone, Default)]
pub struct TestPlan {
    pub title: String,
    pub selector: Selector,
    /// Leaves out the cases that cannot run unattended.
    pub automated: bool,
    pub environment: Option<String>,
    pub schedule: Option<Schedule>,
    pub mail_to: Vec<String>,
    pub mail_when: Occasion,
    /// The TestRail run that gets the results. `Some(None)` is a new one each time.
    pub testrail: Option<Option<u64>>,
}

/// When a run's report is mailed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Occasion {
    #[default]
    Always,
    /// The run did not pass.
    Failure,
    /// A case has another verdict than in the plan's run before.
    Change,
}

impl Occasion {
    pub const ALL: [Self; 3] = [Self::Always, Self::Failure, Self::Change];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::Failure => "failure",
            Self::Change => "change",
        }
    }

    /// Takes `On failure` as well as `failure`.
    pub fn named(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let word = text.strip_prefix("on").unwrap_or(&text).trim_start_matches([' ', '_', '-']);
        Self::ALL.into_iter().find(|occasion| occasion.as_str() == word)
    }
}

impl ProjectPath {
    pub fn is_plan(&self) -> bool {
        self.parent().as_str() == FOLDER && self.is_yaml() && !self.name().starts_with('.') && !self.is_config()
    }
}

impl Project {
    /// In natural order.
    pub fn plan_files(&self) -> Result<Vec<ProjectPath>, ProjectError> {
        self.files_in(FOLDER, ProjectPath::is_plan)
    }

    /// The file that holds the plan `name`, or that would.
    pub fn plan_file(&self, name: &str) -> Result<ProjectPath, ProjectError> {
        if let Some(file) = self.plan_files()?.into_iter().find(|file| file.stem() == name) {
            return Ok(file);
        }
        let file = ProjectPath::parse(&format!("{FOLDER}/{name}.yaml")).ok().filter(ProjectPath::is_plan);
        let reason = "a plan's name is a file's name, with no slash, no dot at its start, and not `casebook`";
        file.ok_or_else(|| ProjectError::bad_path(name, reason))
    }

    pub fn read_plan(&self, file: &ProjectPath) -> Result<TestPlan, ProjectError> {
        let first = self.plan_file(file.stem())?;
        if first != *file {
            let fault = format!("{first} is a plan of the same name");
            return Err(ProjectError::Invalid(vec![Problem::new(0, fault, "rename or remove one")]));
        }
        TestPlan::read(&self.read(file)?, file.stem()).map_err(ProjectError::Invalid)
    }

    /// What a valid plan names and this project does not have.
    pub fn lacks_for(&self, plan: &TestPlan, file: &ProjectPath) -> Vec<Problem> {
        let document = self.read_document(file).unwrap_or_default();
        let line = |key: &str| document.get(key).map_or(0, |node| node.line);
        let missing = |path| {
            let fault = format!("there is no case or folder `{path}`");
            Problem::new(line("select"), fault, "write it from the project's top folder, or remove it").at_key("paths")
        };
        let mut problems: Vec<_> = plan.selector.missing_in(self).map(missing).collect();
        if let Ok(Err(unknown)) = self.config().as_ref().map(|config| config.environment(plan.environment.as_deref())) {
            let problem = Problem::new(line("environment"), unknown.to_string(), "name one of `environments`");
            problems.push(problem.at_key("environment"));
        }
        problems
    }
}

/// The project and the place in it of a file that a command line names, if that is a plan.
pub fn plan_at(file: &Path) -> Option<(Project, ProjectPath)> {
    let folder = std::path::absolute(file).ok().filter(|file| file.is_file())?.parent()?.canonicalize().ok()?;
    let path = ProjectPath::from_relative(&Path::new(folder.file_name()?).join(file.file_name()?)).ok()?;
    path.is_plan().then_some((Project::open(folder.parent()?).ok()?, path))
}

/// The plans that a command line means by a plan's file, a project's `_plans` or the project's own folder.
pub fn plans_at(place: &Path) -> Vec<(Project, ProjectPath)> {
    let Ok(folder) = place.canonicalize().map(|real| if real.ends_with(FOLDER) { real.join("..") } else { real })
    else {
        return Vec::new();
    };
    let Ok(project) = Project::open(folder) else { return plan_at(place).into_iter().collect() };
    project.plan_files().unwrap_or_default().into_iter().map(|file| (project.clone(), file)).collect()
}
