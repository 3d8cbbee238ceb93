//! A case's form or source, with what is wrong in it.

use std::sync::Arc;

use askama::Template;
use serde::Deserialize;

use super::emulator::EmulatorSection;
use super::panels::PanelsView;
use super::preview::Preview;
use super::readings::{Reading, Share, explain};
use super::step::StepRow;
use super::verb_menu::VerbMenu;
use crate::app::form::{
    CASE_SETTINGS, CORE_FIELDS, CaseForm, CoreField, Extra, PROCEDURE_SETTINGS, Setting, Shape, StepForm, StepList,
};
use crate::app::{App, Clash, OpenCase, Result, TreeFile};
use crate::case::{Node, Problem, Procedure};
use crate::formats::retype;
use crate::project::{Procedures, ProjectPath, Revision};
use crate::run::{Explanation, Library};
use crate::web::show::{Jira, ShowTime, priority_class};
use crate::web::urls::encode;
use crate::web::visit::Visit;

const PRIORITIES: [&str; 4] = ["Low", "Medium", "High", "Critical"];
const TYPES: [&str; 8] =
    ["Acceptance", "Functional", "Performance", "Regression", "Security", "Smoke & Sanity", "Usability", "Other"];
const LARGEST_TYPED: usize = 1 << 20;
const MOST_SUGGESTIONS: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Form,
    Source,
}

pub enum Body {
    Form(Box<CaseForm>),
    Source(String),
    /// A file that is binary, or too large for a text box.
    Shown,
}

#[derive(Template)]
#[template(path = "cases/editor.html")]
pub struct Editor {
    visit: Visit,
    /// `None` for a new case.
    pub case: Option<OpenCase>,
    panels: Option<PanelsView>,
    pub body: Body,
    /// Of a file that is not YAML.
    preview: Option<Preview>,
    /// The revision that the body was made from, which is older than the case's after a refused save.
    pub base: Option<Revision>,
    /// Where a new case is to go.
    pub folder: String,
    pub file_name: String,
    pub bug: String,
    pub environment: String,
    environments: Vec<String>,
    models: Vec<String>,
    /// By the name of a field.
    suggestions: Vec<(&'static str, Vec<String>)>,
    /// By the name of a verb.
    offered_targets: [(&'static str, Vec<String>); 2],
    procedures: Arc<Procedures>,
    library: Arc<Library>,
    /// An environment describes a portal.
    has_portal: bool,
    is_from_testrail: bool,
    trees: Vec<TreeFile>,
    jira: Jira,
    pub problems: Vec<Problem>,
    pub clash: Option<Clash>,
    /// The body holds typing that is not on disk.
    pub is_unsaved: bool,
    pub is_draft: bool,
    pub toast: Option<&'static str>,
}

impl Editor {
    pub fn blank(app: &App, visit: Visit, folder: &str) -> Self {
        Self::empty(app, visit, folder, app.library(None).into())
    }

    fn empty(app: &App, visit: Visit, folder: &str, library: Arc<Library>) -> Self {
        let config = app.config().unwrap_or_default();
        let facets = app.facets();
        let suggest = |usual: &[&str], used: &[(Arc<str>, usize)]| {
            let others = used.iter().map(|(value, _)| &**value).filter(|value| !usual.contains(value));
            usual.iter().copied().chain(others).take(MOST_SUGGESTIONS).map(str::to_owned).collect()
        };
        let portals: std::collections::BTreeSet<&str> =
            config.environments.iter().flat_map(|it| it.portals.keys()).map(String::as_str).collect();
        Self {
            suggestions: vec![
                ("portal", suggest(&Vec::from_iter(portals), &facets.portals)),
                ("section", suggest(&[], &facets.sections)),
                ("project", suggest(&config.projects.iter().map(String::as_str).collect::<Vec<_>>(), &facets.projects)),
                ("priority", suggest(&PRIORITIES, &facets.priorities)),
                ("type", suggest(&TYPES, &facets.kinds)),
            ],
            environment: config.environment(None).ok().flatten().map(|it| it.name.clone()).unwrap_or_default(),
            environments: config.environments.iter().map(|it| it.name.clone()).collect(),
            models: app.model_names().unwrap_or_default(),
            offered_targets: app.offered_targets(),
            procedures: library.procedures().clone(),
            library,
            has_portal: config.has_environment(|it| !it.settings.is_empty() || !it.portals.is_empty() || it.has_acs()),
            is_from_testrail: false,
            trees: app.trees(),
            jira: Jira(config.jira_url),
            visit,
            case: None,
            panels: None,
            body: Body::Form(CaseForm::of(&Node::empty_map()).into()),
            preview: None,
            base: None,
            folder: folder.to_owned(),
            file_name: String::new(),
            bug: String::new(),
            problems: Vec::new(),
            clash: None,
            is_unsaved: false,
            is_draft: false,
            toast: None,
        }
    }

    /// A file that the form cannot show opens as text.
    pub fn open(app: &App, visit: Visit, path: &ProjectPath, tab: Tab) -> Result<Self> {
        let case = app.open_case(visit.user(), path)?;
        let tab = if path.is_rule() { Tab::Source } else { tab };
        let blank = Self::empty(app, visit.clone(), "", case.library.clone());
        Ok(Self {
            body: match case.document.as_ref().filter(|document| tab == Tab::Form && CaseForm::can_show(document)) {
                Some(document) => Body::Form(CaseForm::of(document).into()),
                None if case.read.is_some()
                    && (case.bytes.len() > LARGEST_TYPED || path.format().is_some_and(|it| it.is_binary())) =>
                {
                    Body::Shown
                }
                None => Body::Source(retype::shown(&case.bytes)),
            },
            panels: Some(PanelsView::new(&visit, &blank.jira, path, app.panels(visit.user(), &case)?)),
            preview: case.read.as_ref().map(|read| Preview::of(visit.clone(), &blank.library, read, path, None)),
            base: Some(case.revision),
            problems: case.problems.clone(),
            is_from_testrail: path.is_case() && path.is_yaml() && app.has_testrail_source(&case.header.id),
            case: Some(case),
            ..blank
        })
    }

    /// Has the preview follow the text that was typed, and not the file.
    pub fn preview_typing(&mut self) {
        if let (Some(_), Some(case), Body::Source(text)) = (&self.preview, &self.case, &self.body) {
            let read = crate::project::read_bytes(&case.path, text.as_bytes());
            self.preview = Some(Preview::of(self.visit.clone(), &self.library, &read, &case.path, None));
        }
    }

    /// Of the whole file, for what cannot be done to one of several cases in it.
    fn file_link(&self) -> String {
        self.case.as_ref().map(|case| self.visit.urls().case(&case.path.file())).unwrap_or_default()
    }

    fn tab(&self) -> &'static str {
        match self.body {
            Body::Form(_) => "form",
            Body::Source(_) => "source",
            Body::Shown => "shown",
        }
    }

    fn link(&self) -> String {
        self.case.as_ref().map_or_else(|| self.visit.urls().to("/cases/new"), |case| self.visit.urls().case(&case.path))
    }

    fn file(&self) -> String {
        self.case.as_ref().map(|case| case.path.file().to_string()).unwrap_or_default()
    }

    fn is_guilty(&self, key: &str) -> bool {
        self.problems.iter().any(|problem| problem.step.is_none() && problem.key.as_deref() == Some(key))
    }

    fn is_source(&self) -> bool {
        matches!(self.body, Body::Source(_))
    }

    fn has_form(&self) -> bool {
        self.case
            .as_ref()
            .is_none_or(|case| !case.path.is_rule() && case.document.as_ref().is_some_and(CaseForm::can_show))
    }

    /// False for a setup, a teardown or guidance.
    fn is_case(&self) -> bool {
        self.case.as_ref().is_none_or(|case| case.path.is_case())
    }

    /// The procedure's name, if the file is one.
    fn procedure(&self) -> Option<&str> {
        self.case.as_ref().filter(|case| case.path.is_procedure()).map(|case| case.path.stem())
    }

    fn verb_menu(&self, form: &CaseForm) -> VerbMenu<'_> {
        let document = self.case.as_ref().and_then(|case| case.document.as_ref());
        let has_device = document.is_some_and(|it| it.get("emulator_setup").is_some());
        VerbMenu::new(&self.procedures, self.has_portal || has_device, &form.steps)
    }

    /// Where to approve the file, if it is a procedure that nobody has approved.
    fn approval_link(&self) -> Option<String> {
        let name = self.procedure()?;
        let is_draft = !self.procedures.get(name)?.procedure.as_ref().ok()?.is_approved;
        is_draft.then(|| self.visit.urls().to(&format!("/procedures/{}/approve", encode(name))))
    }

    /// What a recording would go on with: the file, or the folder of a new case.
    fn recorded_path(&self) -> Option<&str> {
        let Some(case) = &self.case else { return Some(&self.folder) };
        (case.path.is_yaml() && (case.path.is_case() || case.path.is_procedure())).then(|| case.path.as_str())
    }

    /// The rule's name, if the file is one and the user may try it.
    fn rule_to_try(&self) -> Option<&str> {
        self.case.as_ref().filter(|case| case.path.is_rule() && self.visit.can_edit()).map(|case| case.path.stem())
    }

    /// The procedures that sign in, and need no arguments.
    fn logins(&self) -> Vec<&str> {
        let needs_nothing = |it: &Arc<Procedure>| it.is_login() && it.parameters.iter().all(|it| it.default.is_some());
        let names = self.procedures.own().map(|(name, _)| name).filter(|name| *name != "login").chain(["login"]);
        names.filter(|name| self.procedures.valid(name).is_some_and(needs_nothing)).collect()
    }

    fn callers_link(&self, name: &str) -> String {
        self.visit.urls().to(&format!("/procedures/{}/callers", encode(name)))
    }

    fn settings(&self) -> &'static [Setting] {
        match self.procedure() {
            Some(_) => PROCEDURE_SETTINGS,
            None if self.is_case() => CASE_SETTINGS,
            None => &[],
        }
    }

    fn has_settings(&self, form: &CaseForm) -> bool {
        form.settings(self.settings()).iter().any(|(_, row)| !row.value.is_empty())
            || form.lists.iter().any(|list| list.is_own)
    }

    /// The lists that the file has or could use, each with the words for its tick box.
    fn lists<'a>(&self, form: &'a CaseForm) -> impl Iterator<Item = (&'a StepList, &'static str)> {
        form.lists.iter().filter_map(|list| {
            let (fits, words) = match list.key.as_str() {
                "before" => (self.is_case(), "Its own steps before, in place of the project's"),
                "after" => (self.is_case(), "Its own steps after, in place of the project's"),
                _ => (self.procedure().is_some(), "Undo its work when the case ends"),
            };
            (fits || list.is_own).then_some((list, words))
        })
    }

    fn list_rows<'a>(&'a self, list: &'a StepList) -> impl Iterator<Item = StepRow<'a>> {
        list.steps.iter().zip(self.explained(&list.steps)).map(|(step, explanation)| {
            StepRow::new(step.clone(), &self.procedures, None, self.visit.can_edit()).with(explanation)
        })
    }

    fn emulator(&self, form: &CaseForm) -> Option<EmulatorSection> {
        let (trees, procedures) = (self.trees.clone(), self.procedures.clone());
        Some(EmulatorSection { form: form.emulator.clone()?, trees, procedures, can_edit: self.visit.can_edit() })
    }

    fn explained(&self, steps: &[StepForm]) -> Vec<Explanation> {
        explain(steps, &self.library)
    }

    fn conditions(&self, form: &CaseForm, name: &str) -> askama::Result<String> {
        Reading::new(name, &Explanation::of_conditions(form.field(name), &self.library)).render()
    }

    /// Who the file itself says created it, or else the author of its first version.
    fn creator(&self, first_author: &Option<String>) -> Option<String> {
        self.declared("created_by").or_else(|| first_author.clone())
    }

    /// Such as `edited_by`, which tells of the time before the history began.
    fn declared(&self, key: &str) -> Option<String> {
        self.case.as_ref()?.document.as_ref()?.get(key).filter(|name| !name.is_absent()).map(Node::inline)
    }

    fn inputs<'a>(&'a self, form: &'a CaseForm, names: &str) -> Vec<CoreInput<'a>> {
        let input = |field: &'static CoreField| CoreInput {
            field,
            value: form.field(field.name),
            stored: self
                .case
                .as_ref()
                .and_then(|case| case.document.as_ref())
                .map(|it| field.shown(it))
                .unwrap_or_default(),
            suggestions: self
                .suggestions
                .iter()
                .find(|(name, _)| *name == field.name)
                .map_or(&[], |(_, values)| values),
            is_guilty: self.is_guilty(field.name),
        };
        names.split(' ').filter_map(|name| CORE_FIELDS.iter().find(|field| field.name == name)).map(input).collect()
    }

    fn step_rows<'a>(
        &'a self,
        form: &'a CaseForm,
        explanations: &'a [Explanation],
    ) -> impl Iterator<Item = StepRow<'a>> {
        form.steps.iter().zip(explanations).zip(1..).map(|((step, explanation), number)| {
            let problem = self.problems.iter().find(|problem| problem.step == Some(number));
            StepRow::new(step.clone(), &self.procedures, problem, self.visit.can_edit()).with(explanation.clone())
        })
    }
}

#[derive(Template)]
#[template(path = "cases/core_input.html")]
struct CoreInput<'a> {
    field: &'static CoreField,
    value: &'a str,
    /// What the file holds, which differs from the value after a refused save.
    stored: String,
    suggestions: &'a [String],
    is_guilty: bool,
}
