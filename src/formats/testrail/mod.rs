//! A case as TestRail's API has it, and as a case of Casebook's.

mod markup;

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

pub use markup::plain;

use self::markup::without_pictures;
use super::draft::{self, Draft};
use super::prose::body::add_cells;
use super::role::{Meaning, Role};
use super::{gherkin, pattern};
use crate::case::{Node, Value, settle_types};

/// Every id of a choice is resolved to its name, and every text is [`plain`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailSource)]
pub struct Source {
    pub id: u64,
    pub project_id: u64,
    pub suite_id: u64,
    pub title: String,
    /// The suite's name, or the project's if it has only one suite.
    pub project: String,
    /// From the top down.
    pub section: Vec<String>,
    pub priority: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub references: String,
    pub labels: Vec<String>,
    pub fields: Vec<Field>,
    pub steps: Vec<SourceStep>,
    pub scenarios: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailField)]
pub struct Field {
    pub name: String,
    pub label: String,
    pub text: String,
    /// Only free text can be a part of the case, such as its steps.
    pub is_prose: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailStep)]
pub struct SourceStep {
    pub content: String,
    pub expected: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub additional_info: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub references: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_step: Option<u64>,
}

/// The number in `C12`, `c12` or `12`.
pub fn case_number(id: &str) -> Option<u64> {
    let digits = id.trim().strip_prefix(['C', 'c']).unwrap_or(id.trim());
    digits.parse().ok().filter(|number| *number > 0 && !digits.starts_with('+'))
}

/// The number of a case whose id is spelled exactly as an import spells it.
pub fn linked_number(id: &str) -> Option<u64> {
    case_number(id).filter(|number| id == format!("C{number}"))
}

impl Field {
    fn role(&self) -> Role {
        let meaning = Meaning::of(&self.name).or_else(|| Meaning::of(&self.label));
        let role = meaning.filter(|it| self.is_prose && !it.may_be_a_verdict()).map_or(Role::Other, |it| it.role);
        let is_part = matches!(
            role,
            Role::Description | Role::Preconditions | Role::Postconditions | Role::Action | Role::Expected
        );
        if is_part { role } else { Role::Other }
    }
}

impl Source {
    /// The ids of the attachments that its texts show.
    pub fn pictures(&self) -> Vec<String> {
        let of_steps = self.steps.iter().flat_map(|step| [&step.content, &step.expected, &step.additional_info]);
        let mut ids = Vec::new();
        self.fields.iter().map(|field| &field.text).chain(of_steps).for_each(|it| drop(without_pictures(it, &mut ids)));
        ids
    }

    /// The steps stay in their own words, which the grammar reads when they run.
    /// `picture` gives the name under which an attachment is kept.
    pub fn to_case(&self, picture: &dyn Fn(&str) -> String) -> Node {
        let mut case = Draft::at(0);
        let (id, section) = (format!("C{}", self.id), self.section.join(" > "));
        for (role, text) in [
            (Role::Id, &id),
            (Role::Section, &section),
            (Role::Project, &self.project),
            (Role::Priority, &self.priority),
            (Role::Type, &self.kind),
            (Role::Reference, &self.references),
        ] {
            case.put(role, "", text, 0);
        }
        // A title is never markup.
        case.keys.set("title", Node::text(Some(&self.title).filter(|title| !title.is_empty()).unwrap_or(&id)));
        case.extend("tags", self.labels.iter().map(Node::text));
        let keep_pictures = |owner: &mut Node, ids: &[String]| {
            ids.iter().for_each(|id| draft::keep(owner, "Pictures", &picture(id), 0));
        };
        for step in &self.steps {
            let mut pictures = Vec::new();
            let [content, expected, info] =
                [&step.content, &step.expected, &step.additional_info].map(|it| without_pictures(it, &mut pictures));
            let mut written = draft::step(&literal(&content), &literal(&expected), "", 0);
            let is_a_step = !written.entries().is_empty();
            let owner = if is_a_step { &mut written } else { &mut case.keys };
            let shared = step.shared_step.map(|id| id.to_string()).unwrap_or_default();
            for (name, text) in [("Additional info", &info), ("References", &step.references), ("Shared step", &shared)]
            {
                if !text.is_empty() {
                    draft::keep(owner, name, text, 0);
                }
            }
            keep_pictures(owner, &pictures);
            case.steps.extend(is_a_step.then_some(written));
        }
        self.scenarios.iter().for_each(|scenario| gherkin::add_scenario(&mut case, &literal(scenario), 0));

        // Beside separate steps, a site's own field such as `Script` is taken for a note.
        let has_separate_steps = !case.steps.is_empty();
        let (mut actions, mut expected, mut pictures) = (String::new(), Vec::new(), Vec::new());
        for field in &self.fields {
            let text = without_pictures(&field.text, &mut pictures);
            match field.role() {
                Role::Action if actions.is_empty() && (!has_separate_steps || field.name == "custom_steps") => {
                    actions = literal(&text);
                }
                Role::Expected => expected.push(literal(&text)),
                Role::Action | Role::Other => draft::keep(&mut case.keys, &field.label, &text, 0),
                role => case.put(role, &field.label, &literal(&text), 0),
            }
        }
        if !actions.is_empty() || !expected.is_empty() {
            add_cells(&mut case, [&actions, &expected.join("\n"), ""], 0);
        }
        keep_pictures(&mut case.keys, &pictures);
        case.act_on_title(&id);
        let mut document = case.finish().document;
        settle_types(&mut document);
        if let Value::Map(entries) = &mut document.value {
            entries.retain(|(_, node)| !node.is_absent());
        }
        document
    }
}

/// Keeps `${name}` a variable, and makes text of any other `${`, such as an injection test's `${7*7}`.
fn literal(text: &str) -> String {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$?\$\{([A-Za-z_][A-Za-z0-9_.]*\})?"));
    let escape = |found: &Captures| match found.get(1).is_some() || found[0].starts_with("$$") {
        true => found[0].to_owned(),
        false => "$${".to_owned(),
    };
    OPENING.replace_all(text, escape).into_owned()
}
