//! The JSON Schemas that text editors use for cases and procedures. They accept whatever `check` does.

use serde_json::{Map, Value as Json, json};

use super::Header;
use super::catalogue::{self, COMMON_FIELDS, Field, Kind, Verb};

pub fn case() -> Json {
    let scalars = json!({"type": "object", "additionalProperties": scalar()});
    let own = json!({
        "tags": lines("Labels that `--tag` and plans select by"),
        "reference": lines("Tickets that the case covers"),
        "credentials": {"type": ["object", "null"], "properties": {"username": scalar(), "password": scalar()}},
        "variables": {"description": "Values by name, or names that a run must give"},
        "examples": {"description": "Rows of variables; each is run as a case", "type": ["array", "null"], "items": scalars},
        "platforms": lines("The case is skipped where the environment lacks one of these"),
        "locks": lines("Cases that name the same lock never run at once"),
        "preconditions": lines("What must hold before the steps, or the case is skipped"),
        "postconditions": lines("What must hold after the steps"),
        "before": steps("Replaces the project's `before`"),
        "after": steps("Replaces the project's `after`"),
        "emulator_setup": emulator_setup(),
    });
    document("Casebook case", own)
}

fn emulator_setup() -> Json {
    let keys = json!({
        "device_serial": described(scalar(), "Without one, the case leases a serial from the environment's pool"),
        "protocol": {"examples": super::EmulatorSetup::PROTOCOLS},
        "tree_file": described(scalar(), "A file under _trees/, or a template such as 181.xml"),
        "kpi_type": described(scalar(), "Picks the default tree, and names paths that the tree must have"),
        "delete_objects": lines("Rows, objects or parameters to delete"),
        "instance_limits": {"description": "Tables, each with the number of rows to keep"},
        "wifi_client_limit": described(scalar(), "The number of hosts to keep"),
        "parameters": {"description": "Paths with their values"},
        "ui_preconditions": lines("Each with an `action` and its `params`"),
        "phases": lines("Each with a `name`, `parameters`, `preflight` and `diag_params`"),
    });
    json!({"description": "The case's emulated device", "properties": keys})
}

pub fn procedure() -> Json {
    let flag = |help: &str| described(of_kind(Kind::Flag), help);
    let details = json!({"name": scalar(), "type": {"examples": ["text", "number", "flag", "secret", "list"]}, "default": {}, "help": {}, "choices": {}});
    let own = json!({
        "parameters": {"description": "Names, or maps with `name`, `type`, `default` and `help`", "items": {"properties": details}},
        "undo": steps("Run during cleanup, with the same arguments"),
        "returns": lines("Variables that the caller gets"),
        "phrases": lines("Sentences that mean this procedure, such as Log in as {user}"),
        "verifies": flag("It checks its own work, as a check does"),
        "keep_login": described(scalar(), "true, or for how long later cases may reuse its login"),
        "enabled": flag("A case cannot call a procedure that is not"),
        "approved": flag("A case cannot call a procedure that is not"),
    });
    document("Casebook procedure", own)
}

fn document(title: &str, own: Json) -> Json {
    let mut properties: Map<_, _> = Header::TEXT_KEYS.iter().map(|key| (key.to_string(), scalar())).collect();
    properties.insert("steps".into(), steps("What is done and checked, in order"));
    properties.extend(own.as_object().into_iter().flatten().map(|(key, schema)| (key.clone(), schema.clone())));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": title,
        "type": ["object", "null"],
        "properties": properties,
        "definitions": {"step": step()},
    })
}

fn step() -> Json {
    let short = || catalogue::verbs().filter(|verb| verb.has_short_form());
    let names: Vec<&str> = catalogue::all().map(|verb| verb.name).collect();
    let types: Vec<Json> = names.iter().chain(&["nav", ""]).map(|name| json!(name)).chain([Json::Null]).collect();
    let mut properties = of_fields(COMMON_FIELDS);
    properties.extend(short().map(|verb| (verb.name.to_owned(), json!({"description": verb.help}))));
    properties.insert("expected".into(), lines("What should be true afterwards, such as \"Saved\" is shown"));
    properties.insert("type".into(), json!({"description": "The verb, in the long form", "enum": types}));
    let is_nav = json!({"required": ["type"], "properties": {"type": {"const": "nav"}}});
    let nav =
        json!({"if": is_nav, "then": {"required": ["nav_action"], "properties": {"nav_action": {"enum": names}}}});
    let keys = short().map(|verb| verb.name).chain(["type", "action", "expected"]);
    json!({
        "if": {"type": "object"},
        "then": {
            "properties": properties,
            "anyOf": keys.map(|key| json!({"required": [key]})).collect::<Vec<_>>(),
            "allOf": short().map(of_verb).chain([nav]).collect::<Vec<_>>(),
        },
        "else": {"description": "A step in plain English", "type": ["string", "number", "boolean"]},
    })
}

fn of_verb(verb: &Verb) -> Json {
    // `remember` is a verb only where no other verb has it as a field.
    let owners = catalogue::verbs().filter(|other| other.name != verb.name && other.field(verb.name).is_some());
    let sentence = (verb.name == super::capture::CAPTURE).then_some("action");
    let others: Vec<Json> =
        owners.map(|it| it.name).chain(["type"]).chain(sentence).map(|key| json!({"required": [key]})).collect();
    let is_short = json!({"required": [verb.name], "not": {"anyOf": others}});
    let is_long = json!({"required": ["type"], "properties": {"type": {"const": verb.name}}});
    let mut properties = of_fields(verb.fields);
    if let Some(target) = &verb.target {
        let given = if target.is_required { json!({"not": {"enum": [null, ""]}}) } else { json!({}) };
        let help = format!("{} {}.", verb.help, target.help);
        properties.insert(verb.name.into(), json!({"description": help, "allOf": [of_kind(target.kind), given]}));
    }
    let required: Vec<&str> = verb.fields.iter().filter(|field| field.is_required).map(|field| field.key).collect();
    json!({"if": {"anyOf": [is_short, is_long]}, "then": {"properties": properties, "required": required}})
}

fn of_fields(fields: &[Field]) -> Map<String, Json> {
    fields.iter().map(|field| (field.key.to_owned(), described(of_kind(field.kind), field.help))).collect()
}

fn of_kind(kind: Kind) -> Json {
    // Any value may be empty, or come from a variable.
    let text = |pattern: &str| json!({"type": ["string", "null"], "pattern": format!(r"^\s*({pattern})?\s*$|\{{")});
    let words = |words: &[&str]| {
        let either_case = |c: char| format!("[{}{c}]", c.to_uppercase());
        text(&words.iter().map(|word| word.chars().map(either_case).collect()).collect::<Vec<String>>().join("|"))
    };
    match kind {
        Kind::Text | Kind::Prose | Kind::Name => scalar(),
        Kind::Position => json!({"anyOf": [{"type": "integer", "minimum": 1}, text("0*[1-9][0-9]*")]}),
        Kind::Duration => text(r"[0-9][0-9.]*\s*[a-zµ][0-9a-zµ.\s]*"),
        Kind::Flag => json!({"anyOf": [{"type": "boolean"}, words(&["true", "false", "yes", "no", "on", "off"])]}),
        Kind::Choice(choices) => json!({"anyOf": [{"enum": choices}, words(choices)]}),
        Kind::List => json!({"anyOf": [scalar(), {"type": "array", "items": scalar()}]}),
        Kind::Arguments => json!({"type": ["object", "null"]}),
        Kind::Data => json!({}),
    }
}

fn scalar() -> Json {
    json!({"type": ["string", "number", "boolean", "null"]})
}

/// A text or a list, whose items may look like maps, as `Name: Ann` does.
fn lines(help: &str) -> Json {
    json!({"description": help})
}

fn steps(help: &str) -> Json {
    json!({"description": help, "type": ["array", "null"], "items": {"$ref": "#/definitions/step"}})
}

fn described(mut schema: Json, help: &str) -> Json {
    schema["description"] = help.into();
    schema
}
