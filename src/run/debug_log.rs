//! Variables from the newest log that an API test left for the same feature.

use serde_json::Value as Json;

use super::variables::Variables;
use crate::case::Node;
use crate::formats;
use crate::project::{Environment, LOG_MAPPING_FILE, Project, ProjectPath, natural_cmp};

const USUAL_FOLDER: &str = "execution/debugging";

/// Gives a value to each name under the case's `debug_log.extract`. The error says why the case is blocked.
pub fn supply(
    variables: &mut Variables,
    project: &Project,
    environment: &Environment,
    file: &ProjectPath,
    document: &Node,
) -> Result<(), String> {
    let Some(request) = document.get("debug_log").filter(|request| !request.is_absent()) else { return Ok(()) };
    let wanted: Vec<(String, String)> = match request.get("extract").filter(|extract| extract.is_map()) {
        Some(extract) => extract.entries().iter().map(|(name, source)| (name.clone(), source.inline())).collect(),
        None => request.names_at("extract").into_iter().map(|name| (name, String::new())).collect(),
    };
    wanted.iter().for_each(|(name, _)| variables.declare(name, None));
    let path = newest(project, environment, file, &prefix(project, file, request)?)?;
    let unreadable = |cause: String| format!("The debug log {path} cannot be read: {cause}.");
    let bytes = project.read(&path).map_err(|error| unreadable(error.to_string()))?;
    let text = formats::text(&bytes).map_err(|problem| unreadable(problem.to_string()))?;
    let log = Log::read(&text);
    for (name, source) in wanted {
        variables.remember(&name, log.value(&name, &source).map_err(|lack| format!("The debug log {path} {lack}."))?);
    }
    Ok(())
}

/// How the names of the case's logs start: `{feature}_TR{N}_`.
fn prefix(project: &Project, file: &ProjectPath, request: &Node) -> Result<String, String> {
    let mapped = || {
        let bytes = project.read(&file.parent().join(LOG_MAPPING_FILE).ok()?).ok()?;
        formats::text(&bytes).ok()?.parse::<Json>().ok()?["feature"].as_str().map(str::to_owned)
    };
    let feature = request.text_at("feature").map(str::to_owned).or_else(mapped);
    let feature = feature
        .ok_or(format!("Give `debug_log` a `feature`, or put a {LOG_MAPPING_FILE} with one beside the case."))?;
    let source = request.text_at("tr").unwrap_or(file.stem()).trim();
    match &source[source.trim_end_matches(|c: char| c.is_ascii_digit()).len()..] {
        "" => Err("Give `debug_log` a `tr`, the number in the log's name.".into()),
        number => Ok(format!("{}_TR{number}_", feature.trim())),
    }
}

/// Newest by the time in its name, which a checkout or a copy does not change.
fn newest(
    project: &Project,
    environment: &Environment,
    file: &ProjectPath,
    prefix: &str,
) -> Result<ProjectPath, String> {
    let folders: Vec<ProjectPath> = match &environment.debug_logs {
        Some(folder) => vec![folder.clone()],
        None => file.ancestors().filter_map(|folder| folder.join(USUAL_FOLDER).ok()).collect(),
    };
    let logs_in = |folder: &ProjectPath| {
        let names = std::fs::read_dir(project.resolve(folder).ok()?).ok()?.flatten().map(|entry| entry.file_name());
        let names = names.filter_map(|name| name.into_string().ok());
        let logs = names.filter(|name| name.starts_with(prefix) && name.ends_with(".log"));
        folder.join(&logs.max_by(|a, b| natural_cmp(a, b))?).ok()
    };
    let place = environment.debug_logs.as_ref().map_or(USUAL_FOLDER, ProjectPath::as_str);
    let missing = || format!("There is no debug log {prefix}*.log in {place}. Run its API test first.");
    folders.iter().rev().find_map(logs_in).ok_or_else(missing)
}

#[derive(Default)]
struct Log<'a> {
    /// Each `RESPONSE DATA`, with the title of the `STEP` that it is under.
    responses: Vec<(&'a str, Json)>,
    /// The `INFO: name = value` lines.
    summary: Vec<(&'a str, &'a str)>,
}

impl<'a> Log<'a> {
    fn read(text: &'a str) -> Self {
        let (mut log, mut step, mut offset) = (Self::default(), "", 0);
        for line in text.split_inclusive('\n') {
            offset += line.len();
            if let Some((_, rest)) = line.split_once("RESPONSE DATA:") {
                let mut values = serde_json::Deserializer::from_str(&text[offset - rest.len()..]).into_iter::<Json>();
                log.responses.extend(values.next().and_then(Result::ok).map(|response| (step, response)));
            } else if let Some((_, title)) = line.split_once("STEP:") {
                step = title.trim();
            } else if let Some((name, value)) = line.split_once("INFO:").and_then(|it| it.1.split_once(['=', ':'])) {
                log.summary.push((name.trim(), value.trim()));
            }
        }
        log
    }

    /// `source` is `Step 2.5: invoiceId`, or either part alone. The error completes a sentence about the log.
    fn value(&self, name: &str, source: &str) -> Result<Node, String> {
        let step = step_number(source);
        let key = if step.is_some() { source.split_once(':').map_or("", |(_, key)| key) } else { source }.trim();
        let key = if key.is_empty() { name } else { key };
        let summed_up = || {
            let mut lines = self.summary.iter().rev();
            lines.find(|(known, _)| is_same(known, name) || is_same(known, key)).map(|(_, value)| Node::text(*value))
        };
        let mut found: Vec<&Json> = Vec::new();
        for (_, response) in self.responses.iter().filter(|(title, _)| step.is_none() || step_number(title) == step) {
            find(
                response,
                &key.split(['.', '[', ']', '$']).filter(|it| !it.is_empty()).collect::<Vec<_>>(),
                &mut found,
            );
        }
        let place = step.map(|step| format!(" in step {step}")).unwrap_or_default();
        match found.as_slice() {
            [first, others @ ..] if others.iter().all(|other| other == first) => Ok(Node::from_json(first)),
            [] => summed_up().ok_or(format!("has no `{key}`{place}")),
            _ => summed_up().ok_or(format!("has several values for `{key}`{place}; name the step, or a path to one")),
        }
    }
}

/// `2.5` of `Step 2.5: Post the invoice`.
fn step_number(title: &str) -> Option<&str> {
    let rest = title
        .trim_start()
        .get(..4)
        .filter(|word| word.eq_ignore_ascii_case("step"))
        .map(|_| &title.trim_start()[4..])?;
    let number = rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '.').next()?.trim_end_matches('.');
    number.starts_with(|c: char| c.is_ascii_digit()).then_some(number)
}

/// `invoice_id` is `invoiceId`.
fn is_same(a: &str, b: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    letters(a) == letters(b)
}

/// The value at a path from here, or else those at that path further in.
fn find<'a>(json: &'a Json, path: &[&str], found: &mut Vec<&'a Json>) {
    let child = |json: &'a Json, key: &&str| match json {
        Json::Object(map) => map.get(*key).or_else(|| map.iter().find(|(name, _)| is_same(name, key)).map(|it| it.1)),
        _ => json.get(key.parse::<usize>().ok()?),
    };
    match (path.iter().try_fold(json, child).filter(|value| !value.is_null()), json) {
        (Some(value), _) => found.push(value),
        (None, Json::Object(map)) => map.values().for_each(|inner| find(inner, path, found)),
        (None, Json::Array(items)) => items.iter().for_each(|inner| find(inner, path, found)),
        _ => {}
    }
}
