//! The project's page rules, and trying one on a page.

use serde::Deserialize;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::{Action, App, AppError, Result, Role, User};
use crate::case::{ALL_RULES, Node, Rule};
use crate::project::{Expect, ProjectPath, RULES_FOLDER, Rules, read_rule};
use crate::run::{self, CaseResult, Plan, PlanOptions, RunEvent, Settings};

const TEMPLATE: &str = "\
title: The page has one main heading, and shows no raw value
severity: error
url: /*
checks:
  - element: css=h1
    count: 1
  - no_text: undefined
";
/// Each has a browser of its own.
static TRIALS: Semaphore = Semaphore::const_new(2);

#[derive(Deserialize, ToSchema)]
pub struct TrialRequest {
    /// A path or an address within the environment's hosts.
    pub url: String,
    pub env: Option<String>,
    /// A procedure to call first, such as `login`.
    pub after: Option<String>,
    /// The rule's YAML, in place of what is saved.
    pub source: Option<String>,
}

/// One rule on one page. It files no finding, and is no run.
pub struct Trial {
    plan: Plan,
    settings: Settings,
    cancel: CancellationToken,
}

impl App {
    pub fn rules(&self) -> Rules {
        self.project.rules()
    }

    /// The verbs whose target is picked from the project, each with what it may name.
    pub fn offered_targets(&self) -> [(&'static str, Vec<String>); 2] {
        let rules = self.rules();
        let usable = rules.chosen(ALL_RULES).into_iter().flatten().map(|rule| rule.name.clone());
        [
            ("check_rules", std::iter::once(ALL_RULES.to_owned()).chain(usable).collect()),
            ("script", self.project.script_names()),
        ]
    }

    /// One that has the name of a built-in rule starts as a copy of it, and replaces it.
    pub fn create_rule(&self, user: &User, name: &str) -> Result<ProjectPath> {
        let name = name.trim().trim_end_matches(".yaml");
        let path = ProjectPath::parse(&format!("{RULES_FOLDER}/{name}.yaml")).ok().filter(ProjectPath::is_rule);
        let path = path.ok_or_else(|| AppError::BadInput("Give the rule a name, such as has_footer.".into()))?;
        let bytes = Rules::built_in_text(name).unwrap_or_else(|| TEMPLATE.into());
        self.writer(user)?.put(&path, &bytes, Expect::New, Action::Created)?;
        Ok(path)
    }

    pub fn trial(&self, user: &User, name: &str, request: &TrialRequest) -> Result<Trial> {
        user.require(Role::Editor)?;
        let saved = self.rules().iter().find(|(known, _)| *known == name).map(|(_, file)| file.rule.clone());
        let rule = request.source.as_ref().map(|source| read_rule(source.as_bytes(), name)).or(saved);
        let rule = rule.ok_or_else(|| AppError::NotFound(format!("There is no rule `{name}`.")))??;
        if request.url.trim().is_empty() {
            return Err(AppError::BadInput("Give the page's address, such as /login.".to_owned()));
        }
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let call = given(&request.after).map(|procedure| json!({"call": procedure}));
        let steps: Vec<_> =
            call.into_iter().chain([json!({"open": request.url.trim()}), json!({"check_rules": "all"})]).collect();
        let rules = Rules::only(Rule { is_enabled: true, ..Rule::clone(&rule) });
        let options = PlanOptions { env: given(&request.env), ..PlanOptions::default() };
        let plan = Plan::of_trial(&self.project, Node::from_json(&json!({"steps": steps})), rules, &options);
        let plan = plan.map_err(|error| AppError::BadInput(error.to_string()))?;
        let settings = self.engine_settings(&plan)?;
        Ok(Trial { plan, settings, cancel: self.stopping.child_token() })
    }
}

impl Trial {
    pub async fn run(self) -> Result<CaseResult> {
        let _turn = TRIALS.acquire().await.map_err(anyhow::Error::from)?;
        let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
        Box::pin(run::execute(self.plan, self.settings, sender, self.cancel)).await;
        let result = std::iter::from_fn(|| events.try_recv().ok()).find_map(|event| match event {
            RunEvent::CaseEnded { result, .. } => Some(result),
            _ => None,
        });
        Ok(result.expect("every planned case ends"))
    }
}
