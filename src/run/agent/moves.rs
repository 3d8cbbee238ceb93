//! The tools of a model that operates a page: some of the catalogue's verbs, and the rules for their arguments.

use serde_json::{Map, Value, json};

use super::Brief;
use crate::case::catalogue::{self, Field, Kind, Verb};
use crate::case::{Node, Step};
use crate::model::{Call, Tool};

/// None of these runs a script, reads a file or makes a request of its own.
const VERBS: &str = "click double_click right_click hover check uncheck fill type_keys select press drag scroll open reload \
    back switch_tab close_tab dialog download expect_text chat_ask";
const TYPING: [&str; 2] = ["fill", "type_keys"];

#[derive(Debug)]
pub enum Refusal {
    /// The model is told, and may try otherwise.
    Mistake(String),
    /// It reached for a secret or another host, so nothing that it does next is trusted.
    Breach(String),
}

/// A tool whose arguments are all required.
pub fn tool(name: &'static str, help: &str, arguments: Value) -> Tool {
    let required: Vec<&String> = arguments.as_object().into_iter().flat_map(Map::keys).collect();
    Tool {
        name,
        help: help.to_owned(),
        schema: json!({"type": "object", "properties": arguments, "required": required}),
    }
}

/// The fields that a model may give. What a file must hold is for the step to say.
fn fields_of(verb: &'static Verb) -> impl Iterator<Item = &'static Field> {
    let own = verb.fields.iter().filter(move |field| field.kind == Kind::Text && verb.name != "download");
    let is_label = verb.target.is_some_and(|target| ["Label", "Text", "Place"].contains(&target.label));
    verb.target
        .iter()
        .chain(own)
        .chain(["in", "nth"].into_iter().filter(move |_| is_label).filter_map(|key| verb.field(key)))
}

pub fn move_tools(is_offered: impl Fn(&str) -> bool) -> Vec<Tool> {
    let of_verb = |verb: &'static Verb| {
        let described = |field: &Field| {
            let kind = if field.kind == Kind::Position { "integer" } else { "string" };
            (field.key.to_owned(), json!({"type": kind, "description": field.help.trim_end_matches(", or css=…")}))
        };
        let properties: Map<_, _> = fields_of(verb).map(described).collect();
        let required: Vec<&str> = fields_of(verb).filter(|field| field.is_required).map(|field| field.key).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required});
        Tool { name: verb.name, help: verb.help.to_owned(), schema }
    };
    VERBS.split_whitespace().filter(|name| is_offered(name)).filter_map(catalogue::verb).map(of_verb).collect()
}

/// A call as a step in the short form, with names for the step's values.
pub fn move_of(Call { tool, arguments }: &Call, brief: &Brief) -> Node {
    let text =
        |value: &Value| Node::text(brief.generalise(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    let mut step = Node::empty_map();
    step.set(tool, arguments.get("target").map_or_else(|| Node::unquoted("true"), text));
    for (key, value) in arguments.as_object().into_iter().flatten() {
        match key.as_str() {
            _ if value.is_null() || key == "target" || key == tool || key != "value" && value == "" => {}
            "nth" => step.set(key, Node::unquoted(value.to_string().trim_matches('"'))),
            _ => step.set(key, text(value)),
        }
    }
    step
}

/// The step with its values, if a model may take it. A trace is held to the same rules, since it is only a file.
pub fn admit(written: &Node, brief: &Brief) -> Result<Step, Refusal> {
    let name = written.entries().first().map_or("", |(key, _)| key);
    let verb = catalogue::verb(name).filter(|_| VERBS.split_whitespace().any(|it| it == name));
    let verb = verb.ok_or_else(|| Refusal::Mistake(format!("There is no tool `{name}`.")))?;
    let mut expanded = written.clone();
    for (key, node) in written.entries() {
        let text = node.inline();
        if key != name && fields_of(verb).all(|field| field.key != key) {
            return Err(Refusal::Mistake(format!("`{name}` takes no `{key}`.")));
        }
        if let Some(secret) = brief.secrets_in(&text).pop().filter(|_| key != "value" || !TYPING.contains(&name)) {
            return Err(Refusal::Breach(format!("The model was kept from putting {secret} into `{name}`.")));
        }
        // A selector on an attribute's value could read a secret, one character at a time.
        if text.trim().starts_with("css=") && key != "value" && text.contains(['[', '\\']) {
            return Err(Refusal::Mistake("Use only the `css=` labels that the page lists.".into()));
        }
        let value = brief.expand(&text).map_err(|stranger| match stranger.contains("secrets.") {
            true => Refusal::Breach(format!("The model asked for {stranger}, which this step does not name.")),
            false => Refusal::Mistake(format!("There is no {stranger}.")),
        })?;
        if node.as_text().is_some_and(|text| text != value) {
            expanded.set(key, Node::text(value));
        }
    }
    let mistake = |problem: crate::case::Problem| Refusal::Mistake(format!("{problem}; {}.", problem.fix));
    let mut step = Step::read(&expanded).map_err(mistake)?;
    step.command.is_expanded = true;
    step.command.validate().map_err(mistake)?;
    Ok(step)
}
