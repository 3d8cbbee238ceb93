//! A case that comes as keys and values, under the names of YAML or of some other tool: JSON, front matter, XML.

use super::draft::{self, Draft, clean};
use super::prose::body::add_cells;
use super::role::{Meaning, Role, folded};
use super::{MOST_CASES, Unread, details, gherkin, json};
use crate::case::{Node, Value, catalogue};

/// Where Zephyr keeps a case's steps, or their text.
const SCRIPT: &str = "testScript";

pub fn read_json(text: &str) -> Result<Vec<Draft>, Unread> {
    let document = json::read_file(text).map_err(|problem| match text.to_lowercase().contains("steps") {
        true => Unread::Invalid(problem),
        false => Unread::no_cases(&problem.fault, &problem.fix),
    })?;
    let mut cases = Vec::new();
    collect(document, &mut Vec::new(), &mut cases);
    if cases.is_empty() {
        Err(Unread::no_cases("no object in it has `steps`", "give each case a `title` and `steps`"))
    } else {
        Ok(cases)
    }
}

fn role_of(key: &str) -> Option<Role> {
    Meaning::of(key).map(|meaning| meaning.role)
}

/// What `casebook run --json` and `list --json` write is often left in the project.
fn is_own_output(node: &Node) -> bool {
    let names_verbs = |steps: &Node| steps.items().first().is_none_or(|step| step.get("verb").is_some());
    node.get("file").is_some() && node.get("steps").is_some_and(names_verbs)
}

fn is_case(node: &Node) -> bool {
    let holds_steps = |(key, value): &(String, Node)| match role_of(key) {
        _ if key == SCRIPT => value.get("steps").or(value.get("text")).is_some(),
        Some(Role::Action) => {
            folded(key).contains("steps") && !value.is_map()
                || folded(key) == "actions" && value.is_list() && has(node, Role::Title)
        }
        Some(Role::Gherkin) => value.as_text().is_some(),
        _ => false,
    };
    !is_own_output(node)
        && (node.entries().iter().any(holds_steps) || has(node, Role::Action) && has(node, Role::Expected))
}

fn has(node: &Node, role: Role) -> bool {
    node.entries().iter().filter_map(|(key, _)| Meaning::of(key)).any(|it| it.role == role && !it.may_be_a_verdict())
}

/// Brings Zephyr's steps and Xray's title up beside the case's other parts.
fn unwrapped(mut case: Node) -> Node {
    for (wrapper, part, key) in [(SCRIPT, "steps", "steps"), (SCRIPT, "text", "steps"), ("fields", "summary", "title")]
    {
        let is_lacking = if key == "title" { !has(&case, Role::Title) } else { case.get(key).is_none() };
        if let Some(node) = case.get_mut(wrapper).filter(|_| is_lacking).and_then(|it| it.remove(part)) {
            case.set(key, node);
        }
    }
    case
}

/// Finds cases at any depth. The names of the objects around them are their section.
fn collect(node: Node, section: &mut Vec<String>, cases: &mut Vec<Draft>) {
    let add = |node: Node, cases: &mut Vec<Draft>| {
        if cases.len() > MOST_CASES {
            return;
        }
        let mut case = read(unwrapped(node), true);
        if case.get(Role::Section).is_none() {
            case.put(Role::Section, "", &section.join(" > "), case.keys.line);
        }
        cases.push(case);
    };
    if is_case(&node) {
        return add(node, cases);
    }
    if is_own_output(&node) {
        return;
    }
    match node.value {
        // Beside cases, an object that has only a title is one that nobody has written yet.
        Value::List(items) if items.iter().any(is_case) => {
            items.into_iter().filter(Node::is_map).for_each(|item| add(item, cases));
        }
        Value::List(items) => items.into_iter().for_each(|item| collect(item, section, cases)),
        Value::Map(entries) => {
            let is_name = |key: &str| matches!(role_of(key), Some(Role::Title | Role::Section));
            let name = entries.iter().filter(|(key, _)| is_name(key)).find_map(|(_, node)| node.as_text());
            let depth = section.len();
            section.extend(name.filter(|name| !name.is_empty()).map(draft::section_name).map(str::to_owned));
            entries.into_iter().for_each(|(_, inner)| collect(inner, section, cases));
            section.truncate(depth);
        }
        _ => {}
    }
}

/// A document's own steps are in its text, and `feature` may name its debug log, so only the usual synonyms count.
pub fn front_matter(mut keys: Node) -> Draft {
    if keys.text_at("key").is_some() && keys.text_at("id").is_none_or(|id| id.parse::<u64>().is_ok()) {
        keys.rename("id", "internal_id");
        keys.rename("key", "id");
    }
    for (synonym, key) in [("name", "title"), ("folder", "section"), ("labels", "tags")] {
        if keys.get(synonym).is_some()
            && keys.get(key).is_none_or(|own| own.is_absent() || own.is_list() && own.items().is_empty())
        {
            keys.remove(key);
            keys.rename(synonym, key);
        }
    }
    let steps = keys.remove("steps").map(|steps| steps.items().to_vec()).unwrap_or_default();
    Draft { keys: Node { line: 1, ..keys }, steps, ..Draft::default() }
}

/// With `has_own_keys`, a key that is no synonym stays a key of the case, as in YAML. Otherwise it is a field.
pub fn read(record: Node, has_own_keys: bool) -> Draft {
    let mut case = Draft::at(record.line);
    let Value::Map(mut entries) = record.value else { return case };
    entries.retain(|(_, node)| !node.is_absent());
    // The surest name for a part is read first, and a key of YAML before any.
    let is_own = |key: &str, role: Role| has_own_keys && role.key() == Some(key);
    entries.sort_by_cached_key(|(key, _)| {
        Meaning::of(key).map_or(0, |it| if is_own(key, it.role) { 0 } else { it.rank + 1 })
    });
    let (mut texts, mut details, mut line) = (<[Vec<String>; 3]>::default(), String::new(), record.line);
    for (key, node) in entries {
        let meaning = Meaning::of(&key).filter(|meaning| !meaning.may_be_a_verdict());
        let lines =
            || if node.is_list() { node.items().iter().map(Node::inline).collect() } else { vec![node.inline()] };
        match meaning.map_or(Role::Other, |it| it.role) {
            Role::Action if node.is_list() => add_steps(&mut case, node.items()),
            Role::Action if !node.is_map() => (texts[0], line) = (lines(), node.line),
            Role::Expected if node.is_list() => {
                texts[1].extend(lines().iter().zip(1..).map(|(it, number)| format!("{number}. {it}")))
            }
            Role::Expected => texts[1].extend(lines()),
            Role::Gherkin => {
                scenarios(&node.inline()).iter().for_each(|it| gherkin::add_scenario(&mut case, it, node.line))
            }
            Role::CaseDetails => details = node.inline(),
            role if is_own(&key, role) && node.as_text().is_none() => case.keys.set(&key, node),
            role if role.key().is_some() && !node.is_map() => {
                lines().iter().for_each(|it| case.put(role, &key, it, node.line))
            }
            _ if has_own_keys && key != "steps" => case.keys.set(&key, node),
            _ => case.put(Role::Other, &key, &node.inline(), node.line),
        }
    }
    let [actions, expected, _] = &texts;
    // A list of results beside a list of steps has one for each.
    if actions.is_empty() && expected.len() == case.steps.len() && expected.len() > 1 {
        for (step, result) in case.steps.iter_mut().zip(expected) {
            draft::append(step, "expected", result.split_once(". ").map_or(result, |(_, text)| text), step.line);
        }
    } else if !actions.is_empty() || !expected.is_empty() {
        add_cells(&mut case, [&actions.join("\n"), &expected.join("\n"), ""], line);
    }
    details::restore(&mut case, &details);
    case
}

/// TestRail keeps a case's scenarios as JSON inside a text.
fn scenarios(text: &str) -> Vec<String> {
    let listed = json::read(text.as_bytes()).ok().filter(Node::is_list);
    listed.map_or_else(
        || vec![text.to_owned()],
        |list| list.items().iter().filter_map(|it| Some(it.text_at("content")?.to_owned())).collect(),
    )
}

/// Zephyr lists steps in any order, each with its `index`.
fn add_steps(case: &mut Draft, steps: &[Node]) {
    let index = |step: &Node| step.get("index")?.inline().parse::<u32>().ok();
    let mut steps: Vec<&Node> = steps.iter().collect();
    if steps.iter().all(|step| index(step).is_some() && step.get("description").is_some()) {
        steps.sort_by_cached_key(|step| index(step));
    }
    steps.into_iter().for_each(|step| add_step(case, step));
}

fn add_step(case: &mut Draft, step: &Node) {
    if !step.is_map() {
        let text = step.inline();
        let (text, line) = (clean(&text), step.line);
        let (action, expected) = super::prose::label::split_expected(&text).unwrap_or((&text, ""));
        let action = super::prose::line::Marker::split(action).1;
        return case.steps.extend((!action.is_empty()).then(|| draft::step(action, expected, "", line)));
    }
    let is_verb = |(key, _): &(String, Node)| catalogue::short_verb(key).is_some();
    let names_verb = step.text_at("type").is_some_and(|kind| kind == "nav" || catalogue::verb(kind).is_some());
    if names_verb
        || step.text_at("action").is_none() && step.entries().iter().any(is_verb)
        || step.entries().first().is_some_and(is_verb)
    {
        return case.steps.push(step.clone());
    }
    // Qase nests steps in a step.
    if step.get("steps").is_some_and(Node::is_list) {
        let mut own = step.clone();
        let nested = own.remove("steps").unwrap_or_default();
        add_step(case, &own);
        return add_steps(case, nested.items());
    }
    let is_text = |node: &Node| !draft::is_nothing(&node.inline()) && node.inline().parse::<f64>().is_err();
    let best = |role: Role| {
        let fitting = step
            .entries()
            .iter()
            .filter(|(key, node)| role_of(key) == Some(role) && (role != Role::Action || is_text(node)));
        fitting.min_by_key(|(key, _)| Meaning::of(key).map(|it| it.rank)).map(|(key, _)| key.as_str())
    };
    let described =
        || ["content", "description", "text", "name", "title"].into_iter().find(|key| step.text_at(key).is_some());
    let keys = [best(Role::Action).or_else(described), best(Role::Expected), best(Role::Data), best(Role::StepDetails)];
    let texts = keys.map(|key| {
        key.map_or(String::new(), |key| step.text_at(key).map_or_else(|| step.lines_at(key).join("\n"), str::to_owned))
    });
    let known = case.steps.len();
    details::add_step(case, texts.each_ref().map(String::as_str), step.line);
    let Some(added) = case.steps.get_mut(known).filter(|added| added.is_map()) else { return };
    for (key, node) in step.entries().iter().filter(|(key, node)| !keys.contains(&Some(key)) && !node.is_absent()) {
        match role_of(key) {
            Some(Role::StepNumber | Role::Action) if !is_text(node) => {}
            Some(Role::Expected) if Meaning::of(key).is_some_and(|it| !it.may_be_a_verdict()) => {
                draft::append(added, "expected", &node.inline(), node.line)
            }
            None if key != "additional_info" => added.set(key, node.clone()),
            _ => draft::keep(added, key, &node.inline(), node.line),
        }
    }
}
