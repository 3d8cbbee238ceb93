//! Looking at TestRail, and at what has come from it, without changing anything.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::app::{App, AppError, Result, Role, User};
use crate::author::testrail::{self as author, CONVERTER, Preview, Selection, Snapshot, XmlCases};
use crate::case::Node;
use crate::db;
use crate::formats::testrail::linked_number;
use crate::project::{Entry, ProjectPath};
use crate::testrail::{Fetched, Named, Patience, Section};

/// A preview of XML answers at once, so it asks TestRail for few cases.
const MOST_CONVERTED: usize = 250;

/// Each list is of what is chosen in the one before. Where there is only one to choose, it is chosen.
#[derive(Default)]
pub struct Pickers {
    pub projects: Vec<Named>,
    pub project: Option<u64>,
    pub suites: Vec<Named>,
    pub suite: Option<u64>,
    pub sections: Vec<Section>,
}

#[derive(Serialize, utoipa::ToSchema)]
#[schema(as = TestRailStale)]
pub struct Stale {
    pub case_id: u64,
    pub title: String,
    pub file: ProjectPath,
    pub reason: &'static str,
}

impl App {
    pub fn testrail_pickers(&self, user: &User, project: Option<u64>, suite: Option<u64>) -> Result<Pickers> {
        let client = self.testrail_for(user)?;
        let chosen = |among: &[Named], wanted: Option<u64>| match among {
            [only] => Some(only.id),
            _ => wanted.filter(|id| among.iter().any(|it| it.id == *id)),
        };
        let projects = client.projects()?;
        let Some(project) = chosen(&projects, project) else { return Ok(Pickers { projects, ..Pickers::default() }) };
        let suites = client.suites(project)?;
        let suite = chosen(&suites, suite);
        let sections = suite.map(|suite| client.sections(project, suite)).transpose()?.unwrap_or_default();
        Ok(Pickers { projects, project: Some(project), suites, suite, sections })
    }

    pub fn preview_testrail(&self, user: &User, selection: &Selection) -> Result<Preview> {
        let client = self.testrail_for(user)?;
        let fetched = match selection {
            Selection::Within { project, suite, section } => client.cases_in(*project, *suite, *section, &|_| {})?,
            Selection::Run { id, .. } => client.cases(client.cases_of_run(*id)?, &|_| {})?,
            Selection::Cases(ids) => client.cases(ids.iter().copied(), &|_| {})?,
            _ => return Err(AppError::BadInput("Name a suite, a section, a run or cases.".to_owned())),
        };
        Ok(author::preview(&client, &fetched, &self.index, &self.library(None)))
    }

    /// What the XML's cases convert to, before attachments and a model.
    pub fn convert_xml(&self, user: &User, xml: &str, section_filter: &str) -> Result<Vec<Node>> {
        user.require(Role::Editor)?;
        let connection = self.testrail_connection()?;
        let XmlCases { named, held } =
            XmlCases::read(xml, section_filter, connection.is_some()).map_err(AppError::BadInput)?;
        if named.len() + held.len() > MOST_CONVERTED {
            return Err(AppError::TooLarge(format!(
                "This takes at most {MOST_CONVERTED} cases. Import more as a batch."
            )));
        }
        let client = connection.map(|it| self.client_of(it, Patience::Page, &self.stopping)).transpose()?;
        let fetched = client.map(|client| client.cases(named, &|_| {})).transpose()?.unwrap_or_default();
        let of_testrail = fetched.into_iter().map(|case| match case {
            Fetched::Case(source) => Ok(source.to_case(&|id| format!("TestRail's attachment {id}"))),
            Fetched::Gone(id) => Err(AppError::NotFound(format!("TestRail has no case C{id}."))),
            Fetched::Unreadable(id, why) => Err(AppError::BadInput(format!("C{id}: {why}"))),
        });
        let of_file = held
            .iter()
            .map(|case| Ok(case.case("case").map(|_| crate::author::spelled_out(&case.document, "case"))?));
        of_testrail.chain(of_file).collect()
    }

    /// The cases that an earlier converter made, or whose last validation found TestRail changed.
    pub fn stale_cases(&self, user: &User) -> Result<Vec<Stale>> {
        user.require(Role::Editor)?;
        let drifted: HashSet<String> = db::testrail::drifted_files(&mut *self.db.conn()?)?.into_iter().collect();
        let stale = |entry: &Entry| {
            let case_id = linked_number(&entry.id)?;
            let reason = match Snapshot::find(&self.project, case_id)?.converter {
                _ if drifted.contains(entry.path.as_str()) => "Changed in TestRail",
                CONVERTER => return None,
                _ => "Converted by another version",
            };
            Some(Stale { case_id, title: entry.title.to_string(), file: entry.path.clone(), reason })
        };
        Ok(self.index.entries().par_iter().filter_map(|entry| stale(entry)).collect())
    }

    /// The case's page in TestRail, unless it came from another site.
    pub fn testrail_link(&self, case: u64) -> Result<Option<String>> {
        let snapshot = Snapshot::find(&self.project, case);
        let site =
            self.testrail_connection()?.filter(|site| snapshot.is_none_or(|it| !it.is_from_another(site.base())));
        Ok(site.map(|site| site.link("cases", case)))
    }

    /// The TestRail numbers of those among these cases that have one.
    pub fn testrail_numbers(&self, paths: &[ProjectPath]) -> Result<Vec<u64>> {
        let numbers: Vec<u64> =
            self.cases_in(paths)?.iter().filter_map(|path| linked_number(&self.index.get(path)?.id)).collect();
        if numbers.is_empty() {
            Err(AppError::BadInput("No case has a TestRail id, such as C12.".into()))
        } else {
            Ok(numbers)
        }
    }
}
