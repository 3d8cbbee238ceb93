//! Reading cases, by pages wherever that takes fewer requests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use serde_json::Value;

use super::records::Suite;
use super::suite::{Glossary, SuiteView};
use super::{Client, Error, Result, Section};
use crate::formats::testrail::Source;

/// Up to this many cases are asked for one by one.
const FEW: usize = 5;

#[derive(Debug, Clone)]
pub enum Fetched {
    Case(Box<Source>),
    /// TestRail has no such case, or has marked it as deleted.
    Gone(u64),
    Unreadable(u64, String),
}

impl Fetched {
    pub fn id(&self) -> u64 {
        match self {
            Self::Case(source) => source.id,
            Self::Gone(id) | Self::Unreadable(id, _) => *id,
        }
    }
}

impl Client {
    /// The cases of a section and those in it, of a suite, or of every suite of a project but its baselines.
    /// `progress` hears how many have been read.
    pub fn cases_in(
        &self,
        project: Option<u64>,
        suite: Option<u64>,
        section: Option<u64>,
        progress: &dyn Fn(usize),
    ) -> Result<Vec<Fetched>> {
        let lacks = |what: String| Error::Refused { call: "the selection".to_owned(), status: 400, message: what };
        let suites: Vec<Suite> = match (project, suite, section) {
            (Some(project), ..) => {
                let all = self.suites_of(project)?.into_iter();
                all.filter(|it| suite.map_or(!it.is_baseline || section.is_some(), |id| it.id == id)).collect()
            }
            (None, Some(suite), _) => vec![self.get(&format!("get_suite/{suite}"))?],
            (None, None, Some(section)) => {
                let suite = self.get::<Section>(&format!("get_section/{section}"))?.suite_id.unwrap_or_default();
                vec![self.get(&format!("get_suite/{suite}"))?]
            }
            (None, None, None) => return Err(lacks("it names no project, suite or section".to_owned())),
        };
        if let (Some(suite), []) = (suite, suites.as_slice()) {
            return Err(lacks(format!("the project has no suite {suite}")));
        }
        let (mut glossary, mut cases, mut seen, mut is_found) =
            (Glossary::new(self), Vec::new(), HashSet::new(), false);
        for suite in suites {
            let view = glossary.view(suite)?;
            let below = view.sections.values().filter(|it| section.is_some_and(|id| it.lineage.contains(&id)));
            let below: Vec<u64> = below.map(|section| section.id).collect();
            let filter = match below.as_slice() {
                [] if section.is_some() => continue,
                [only] => format!("&section_id={only}"),
                _ => String::new(),
            };
            is_found = true;
            self.each_page(&(cases_call(&view) + &filter), "cases", |page| {
                let is_wanted = |case: &&Value| {
                    !is_deleted(case) && (section.is_none() || below.iter().any(|id| case["section_id"] == *id))
                };
                // A case that is added meanwhile pushes another onto the next page too.
                for case in page.iter().filter(is_wanted).filter(|case| seen.insert(case["id"].as_u64())) {
                    cases.push(read(&mut glossary, case, &view)?);
                }
                progress(cases.len());
                Ok(ControlFlow::Continue(()))
            })?;
        }
        match section {
            Some(section) if !is_found => Err(lacks(format!("there is no section {section} in it"))),
            _ => Ok(cases),
        }
    }

    /// One for each id, in the order of the ids. A case tells its suite, whose pages may then bring many of the others.
    pub fn cases(&self, ids: impl IntoIterator<Item = u64>, progress: &dyn Fn(usize)) -> Result<Vec<Fetched>> {
        let mut wanted: BTreeSet<u64> = ids.into_iter().collect();
        let (mut glossary, mut views, mut cases) = (Glossary::new(self), HashMap::new(), Vec::new());
        while let Some(id) = wanted.pop_first() {
            let case: Value = match self.get(&format!("get_case/{id}")) {
                Ok(case) if !is_deleted(&case) => case,
                Ok(_) | Err(Error::Refused { status: 400, .. }) => {
                    cases.push(Fetched::Gone(id));
                    continue;
                }
                Err(error @ Error::Refused { status: 403, .. }) => {
                    cases.push(Fetched::Unreadable(id, error.to_string()));
                    continue;
                }
                Err(error) => return Err(error),
            };
            let suite = case["suite_id"].as_u64().unwrap_or_default();
            let is_new = !views.contains_key(&suite);
            if is_new {
                views.insert(suite, glossary.view(self.get(&format!("get_suite/{suite}"))?)?);
            }
            let view = &views[&suite];
            cases.push(read(&mut glossary, &case, view)?);
            if is_new && wanted.len() > FEW {
                // A few cases of a huge suite are not worth all its pages.
                let mut pages_left = wanted.len();
                self.each_page(&cases_call(view), "cases", |page| {
                    for case in page.iter().filter(|case| case["id"].as_u64().is_some_and(|id| wanted.remove(&id))) {
                        cases.push(read(&mut glossary, case, view)?);
                    }
                    progress(cases.len());
                    pages_left -= 1;
                    Ok(if wanted.is_empty() || pages_left == 0 {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    })
                })?;
            }
            progress(cases.len());
        }
        cases.sort_by_key(Fetched::id);
        Ok(cases)
    }
}

fn cases_call(view: &SuiteView) -> String {
    format!("get_cases/{}&suite_id={}", view.suite.project_id, view.suite.id)
}

fn is_deleted(case: &Value) -> bool {
    case["is_deleted"] == 1 || case["is_deleted"] == true
}

fn read(glossary: &mut Glossary<'_>, case: &Value, view: &SuiteView) -> Result<Fetched> {
    let id = case["id"].as_u64().unwrap_or_default();
    if is_deleted(case) {
        return Ok(Fetched::Gone(id));
    }
    match glossary.source(case, view) {
        Ok(source) => Ok(Fetched::Case(source.into())),
        // Without its shared steps, a case would check less than it should.
        Err(error @ Error::Refused { .. }) => Ok(Fetched::Unreadable(id, error.to_string())),
        Err(error) => Err(error),
    }
}
