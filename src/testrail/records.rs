//! Projects, suites, sections and runs. Nearly any of TestRail's fields may be null or absent.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Client, Result};

/// How many sections above a case are followed, so that a loop among them ends.
const DEEPEST: usize = 64;

#[derive(Debug, Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailNamed)]
pub struct Named {
    pub id: u64,
    #[serde(deserialize_with = "or_default")]
    pub name: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Suite {
    pub id: u64,
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    pub project_id: u64,
    #[serde(deserialize_with = "or_default")]
    pub is_master: bool,
    #[serde(deserialize_with = "or_default")]
    pub is_baseline: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailSection)]
pub struct Section {
    pub id: u64,
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    pub parent_id: Option<u64>,
    pub suite_id: Option<u64>,
    pub display_order: Option<i64>,
    /// The names from the top down to its own.
    #[serde(skip_deserializing)]
    pub path: Vec<String>,
    /// The ids of the same sections.
    #[serde(skip)]
    pub(super) lineage: Vec<u64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: u64,
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    pub project_id: u64,
    pub suite_id: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub is_completed: bool,
}

impl Run {
    pub fn label(&self) -> String {
        format!("Run {} — {}", self.id, self.name)
    }
}

pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl Client {
    pub fn projects(&self) -> Result<Vec<Named>> {
        self.list("get_projects", "projects")
    }

    /// Baselines, which are copies of a suite, come last and say so.
    pub fn suites(&self, project: u64) -> Result<Vec<Named>> {
        let mut suites = self.suites_of(project)?;
        suites.sort_by_key(|suite| suite.is_baseline);
        let named = |Suite { id, name, is_baseline, .. }| Named {
            id,
            name: if is_baseline { format!("{name} (baseline)") } else { name },
        };
        Ok(suites.into_iter().map(named).collect())
    }

    pub(super) fn suites_of(&self, project: u64) -> Result<Vec<Suite>> {
        let suites: Vec<Suite> = self.list(&format!("get_suites/{project}"), "suites")?;
        Ok(suites.into_iter().map(|suite| Suite { project_id: project, ..suite }).collect())
    }

    /// Each section is followed by those in it.
    pub fn sections(&self, project: u64, suite: u64) -> Result<Vec<Section>> {
        let flat: Vec<Section> = self.list(&format!("get_sections/{project}&suite_id={suite}"), "sections")?;
        let by_id: HashMap<u64, &Section> = flat.iter().map(|section| (section.id, section)).collect();
        let mut placed = Vec::with_capacity(flat.len());
        for section in &flat {
            let above = std::iter::successors(Some(section), |it| by_id.get(&it.parent_id?).copied());
            let mut line: Vec<&Section> = above.take(DEEPEST).collect();
            line.reverse();
            let (path, lineage) = line.iter().map(|it| (it.name.trim().to_owned(), it.id)).unzip();
            let order: Vec<_> = line.iter().map(|it| (it.display_order, it.id)).collect();
            placed.push((order, Section { path, lineage, ..section.clone() }));
        }
        placed.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(placed.into_iter().map(|(_, section)| section).collect())
    }

    pub fn run(&self, id: u64) -> Result<Run> {
        self.get(&format!("get_run/{id}"))
    }

    /// TestRail leaves out the runs that are part of a plan.
    pub fn open_runs(&self, project: u64) -> Result<Vec<Run>> {
        self.list(&format!("get_runs/{project}&is_completed=0"), "runs")
    }

    /// The cases that a run covers.
    pub fn cases_of_run(&self, id: u64) -> Result<Vec<u64>> {
        #[derive(Deserialize)]
        struct Test {
            case_id: Option<u64>,
        }
        let tests: Vec<Test> = self.list(&format!("get_tests/{id}"), "tests")?;
        Ok(tests.into_iter().filter_map(|test| test.case_id).collect())
    }
}
