//! `casebook run --watch`: which changes to wait for, and which cases they touch.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use crate::project::{self, Project, ProjectPath, Watcher};

/// Any case may depend on what these hold.
const SHARED: [&str; 4] = ["_procedures", "_scripts", "_plans", "_files"];

pub struct Watch {
    touched: UnboundedReceiver<(Project, Vec<ProjectPath>)>,
    outputs: Vec<PathBuf>,
    _watchers: Vec<Watcher>,
}

/// The files and folders whose cases are to run again.
#[derive(Default)]
pub struct Stale(HashSet<(PathBuf, ProjectPath)>);

impl Stale {
    pub fn covers(&self, project: &Project, case: &ProjectPath) -> bool {
        case.ancestors().chain([case.clone()]).any(|path| self.0.contains(&(project.root().to_owned(), path)))
    }
}

impl Watch {
    /// `outputs` are the run's own files, which must not start another.
    pub fn start(projects: Vec<Project>, outputs: Vec<PathBuf>) -> Result<Self> {
        let (sender, touched) = mpsc::unbounded_channel();
        let watch = |project: Project| {
            let (sender, own) = (sender.clone(), project.clone());
            project::watch(&project, move |paths| drop(sender.send((own.clone(), paths))))
        };
        Ok(Self { touched, outputs, _watchers: projects.into_iter().map(watch).collect::<Result<_, _>>()? })
    }

    /// Waits for a change that matters. Those made during a run count too.
    pub async fn next(&mut self) -> Stale {
        let (mut stale, mut batches) = (Stale::default(), Vec::new());
        while stale.0.is_empty() && self.touched.recv_many(&mut batches, usize::MAX).await > 0 {
            let outputs: Vec<PathBuf> = self.outputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
            for (project, mut paths) in batches.drain(..) {
                paths.retain(|path| !outputs.iter().any(|it| project.root().join(path.as_str()).starts_with(it)));
                let environments = project.config().map(|config| config.environments).unwrap_or_default();
                let sites: Vec<_> = environments.into_iter().filter_map(|environment| environment.site).collect();
                let reaches = paths.into_iter().filter_map(|path| reach(&project, &sites, path));
                stale.0.extend(reaches.map(|path| (project.root().to_owned(), path)));
            }
        }
        stale
    }
}

/// The file or folder whose cases a change can affect.
fn reach(project: &Project, sites: &[ProjectPath], path: ProjectPath) -> Option<ProjectPath> {
    let top = path.as_str().split('/').next().unwrap_or_default();
    // Python writes its cache beside the scripts as they run.
    let is_shared = SHARED.contains(&top) && !path.as_str().contains("__pycache__");
    if is_shared || path.is_config() || sites.iter().any(|site| path.starts_with(site)) {
        Some(ProjectPath::root())
    } else if path.is_convention() {
        Some(path.parent())
    } else {
        (path.is_case() || !path.is_excluded() && project.is_folder(&path)).then_some(path)
    }
}
