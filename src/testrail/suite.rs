//! What the ids in a suite's cases stand for. Each site has its own.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::records::{Suite, or_default};
use super::{Client, Error, Named, Result, Section, unless_refused};
use crate::formats::testrail::{Field, Source, SourceStep, plain};

const TEXT: u8 = 3;
const DROPDOWN: u8 = 6;
const USER: u8 = 7;
const MILESTONE: u8 = 9;
const STEPS: u8 = 10;
const MULTI_SELECT: u8 = 12;
const SCENARIOS: u8 = 13;

#[derive(Default, Deserialize)]
#[serde(default)]
struct FieldRecord {
    system_name: String,
    #[serde(deserialize_with = "or_default")]
    label: String,
    type_id: u8,
    #[serde(deserialize_with = "or_default")]
    configs: Vec<Value>,
    #[serde(deserialize_with = "or_default")]
    include_all: bool,
    #[serde(deserialize_with = "or_default")]
    template_ids: Vec<u64>,
}

/// What one custom field of a case holds.
struct Part<'a> {
    name: &'a str,
    /// Whether the case's template has the field. An old server does not tell.
    is_shown: Option<bool>,
    held: Source,
}

/// Asks for each list when a case first needs it.
pub(super) struct Glossary<'a> {
    client: &'a Client,
    lists: HashMap<String, HashMap<u64, String>>,
    fields: Option<HashMap<String, FieldRecord>>,
    shared_steps: HashMap<u64, Vec<Value>>,
}

pub(super) struct SuiteView {
    pub suite: Suite,
    pub sections: HashMap<u64, Section>,
    label: String,
}

impl<'a> Glossary<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, lists: HashMap::new(), fields: None, shared_steps: HashMap::new() }
    }

    pub fn view(&mut self, suite: Suite) -> Result<SuiteView> {
        let sections = self.client.sections(suite.project_id, suite.id)?;
        // The only suite of a project is always called Master.
        let label = match suite.is_master {
            true => self.name("get_projects", "projects", &suite.project_id.into())?,
            false => suite.name.clone(),
        };
        Ok(SuiteView { suite, label, sections: sections.into_iter().map(|section| (section.id, section)).collect() })
    }

    /// An id that the list lacks stands for itself.
    fn name(&mut self, call: &str, list: &str, id: &Value) -> Result<String> {
        let Some(id) = id.as_u64() else { return Ok(text(id)) };
        if !self.lists.contains_key(call) {
            let all: Vec<Named> = unless_refused(self.client.list(call, list))?;
            self.lists.insert(call.to_owned(), all.into_iter().map(|it| (it.id, it.name)).collect());
        }
        Ok(self.lists[call].get(&id).cloned().unwrap_or_else(|| id.to_string()))
    }

    pub fn source(&mut self, case: &Value, view: &SuiteView) -> Result<Source> {
        let project = view.suite.project_id;
        let section = case["section_id"].as_u64().and_then(|id| view.sections.get(&id));
        let label = |label: &Value| text(label.get("title").or(label.get("name")).unwrap_or(label)).replace(',', " ");
        let mut source = Source {
            id: case["id"].as_u64().ok_or_else(|| Error::Unavailable("TestRail gave a case without an id.".into()))?,
            project_id: project,
            suite_id: view.suite.id,
            title: text(&case["title"]).split_whitespace().collect::<Vec<_>>().join(" "),
            project: view.label.clone(),
            section: section.map(|section| section.path.clone()).unwrap_or_default(),
            priority: self.name("get_priorities", "priorities", &case["priority_id"])?,
            kind: self.name("get_case_types", "case_types", &case["type_id"])?,
            references: text(&case["refs"]).split(',').map(str::trim).collect::<Vec<_>>().join(", "),
            labels: items(&case["labels"]).iter().map(label).filter(|label| !label.is_empty()).collect(),
            ..Source::default()
        };
        let milestone = self.name(&format!("get_milestones/{project}"), "milestones", &case["milestone_id"])?;
        for (label, text) in [("Estimate", text(&case["estimate"])), ("Milestone", milestone)] {
            let field = Field { name: label.to_lowercase(), label: label.to_owned(), text, is_prose: false };
            source.fields.extend((!field.text.is_empty()).then_some(field));
        }
        let custom = case.as_object().into_iter().flatten();
        let mut custom: Vec<_> =
            custom.filter(|(name, value)| name.starts_with("custom_") && !value.is_null()).collect();
        // A list and a single case need not give their fields in the same order. TestRail's own come first.
        custom.sort_by_key(|(name, _)| (!matches!(name.as_str(), "custom_steps" | "custom_expected"), *name));
        let mut parts = Vec::with_capacity(custom.len());
        for (name, value) in custom {
            let mut held = Source { project_id: project, ..Source::default() };
            self.add_field(&mut held, name, value)?;
            let record = self.fields.as_ref().and_then(|fields| fields.get(name));
            parts.push(Part { name, is_shown: record.and_then(|it| it.is_in(case["template_id"].as_u64())), held });
        }
        set_former_steps_aside(&mut parts);
        for Part { held, .. } in parts {
            source.fields.extend(held.fields);
            source.steps.extend(held.steps);
            source.scenarios.extend(held.scenarios);
        }
        Ok(source)
    }

    fn add_field(&mut self, source: &mut Source, name: &str, value: &Value) -> Result<()> {
        if self.fields.is_none() {
            let all: Vec<FieldRecord> = unless_refused(self.client.list("get_case_fields", "case_fields"))?;
            self.fields = Some(all.into_iter().map(|field| (field.system_name.clone(), field)).collect());
        }
        let (project, record) = (source.project_id, self.fields.as_ref().and_then(|fields| fields.get(name)));
        let label = record.map(|it| it.label.as_str()).filter(|label| !label.is_empty());
        let label = label.unwrap_or(name.trim_start_matches("custom_")).to_owned();
        let by_shape = || match items(value).first() {
            Some(step) if step.get("content").or(step.get("shared_step_id")).is_some() => STEPS,
            _ if name.ends_with("bdd_scenario") => SCENARIOS,
            _ => TEXT,
        };
        let kind = record.map_or_else(by_shape, |record| record.type_id);
        let choice = |id: &Value| record.and_then(|record| record.choice(project, id)).unwrap_or_else(|| text(id));
        let text = match kind {
            STEPS => return items(value).iter().try_for_each(|step| self.add_step(&mut source.steps, step)),
            SCENARIOS => {
                let listed = value.as_str().and_then(|text| text.parse::<Value>().ok()).filter(Value::is_array);
                let scenarios = match listed.as_ref().unwrap_or(value) {
                    Value::Array(all) => all.iter().map(|scenario| plain(&text(&scenario["content"]))).collect(),
                    gherkin => vec![plain(&text(gherkin))],
                };
                source.scenarios.extend(scenarios.into_iter().filter(|scenario: &String| !scenario.is_empty()));
                return Ok(());
            }
            DROPDOWN => choice(value),
            MULTI_SELECT => items(value).iter().map(choice).collect::<Vec<_>>().join(", "),
            USER => self.name(&format!("get_users/{project}"), "users", value)?,
            MILESTONE => self.name(&format!("get_milestones/{project}"), "milestones", value)?,
            TEXT => plain(&text(value)),
            _ => text(value),
        };
        let field = Field { name: name.to_owned(), label, text, is_prose: kind == TEXT };
        source.fields.extend((!field.text.is_empty()).then_some(field));
        Ok(())
    }

    fn add_step(&mut self, steps: &mut Vec<SourceStep>, step: &Value) -> Result<()> {
        let shared_step = step["shared_step_id"].as_u64();
        let written =
            match shared_step.filter(|_| text(&step["content"]).is_empty() && text(&step["expected"]).is_empty()) {
                Some(id) => self.shared(id)?,
                None => std::slice::from_ref(step),
            };
        steps.extend(written.iter().map(|step| SourceStep {
            content: plain(&text(&step["content"])),
            expected: plain(&text(&step["expected"])),
            additional_info: plain(&text(&step["additional_info"])),
            references: text(&step["refs"]),
            shared_step,
        }));
        Ok(())
    }

    fn shared(&mut self, id: u64) -> Result<&[Value]> {
        if !self.shared_steps.contains_key(&id) {
            let shared: Value = self.client.get(&format!("get_shared_step/{id}"))?;
            self.shared_steps.insert(id, items(&shared["custom_steps_separated"]).to_vec());
        }
        Ok(&self.shared_steps[&id])
    }
}

impl Part<'_> {
    fn has_steps(&self) -> bool {
        let Source { fields, steps, scenarios, .. } = &self.held;
        steps.iter().any(|step| !step.content.is_empty() || !step.expected.is_empty())
            || !scenarios.is_empty()
            || self.name == "custom_steps" && !fields.is_empty()
    }
}

/// A case that has changed its template still has the former one's steps, which TestRail no longer shows.
/// They become a plain field, unless they are its only steps.
fn set_former_steps_aside(parts: &mut [Part<'_>]) {
    let has_text_steps = parts.iter().any(|part| part.name == "custom_steps" && part.has_steps());
    // Where the server does not tell, the change is taken to be the usual one, from a text to separate steps.
    let is_hidden = |part: &Part<'_>| {
        let is_of_text = matches!(part.name, "custom_steps" | "custom_expected");
        part.is_shown.map_or(has_text_steps && is_of_text, |is_shown| !is_shown)
    };
    if !parts.iter().any(|part| part.has_steps() && !is_hidden(part)) {
        return;
    }
    for part in parts.iter_mut().filter(|it| is_hidden(it) && (it.has_steps() || it.name == "custom_expected")) {
        let Source { fields, steps, scenarios, .. } = &mut part.held;
        fields.iter_mut().for_each(|field| field.is_prose = false);
        let texts = steps.drain(..).flat_map(|step| [step.content, step.expected]).chain(scenarios.drain(..));
        let text = texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
        if !text.is_empty() {
            fields.push(Field { name: part.name.to_owned(), label: "Former steps".to_owned(), text, is_prose: false });
        }
    }
}

impl FieldRecord {
    fn is_in(&self, template: Option<u64>) -> Option<bool> {
        let is_listed = template.filter(|_| !self.template_ids.is_empty()).map(|it| self.template_ids.contains(&it));
        if self.include_all { Some(true) } else { is_listed }
    }

    fn choice(&self, project: u64, id: &Value) -> Option<String> {
        let applies = |config: &&Value| {
            config["context"]["is_global"] == true || items(&config["context"]["project_ids"]).contains(&project.into())
        };
        let mut lines =
            self.configs.iter().filter(applies).filter_map(|it| it["options"]["items"].as_str()).flat_map(str::lines);
        let id = text(id);
        lines
            .find_map(|line| line.split_once(',').filter(|(known, _)| known.trim() == id))
            .map(|(_, label)| label.trim().to_owned())
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
