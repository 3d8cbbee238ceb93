//! Feature files. A scenario is a case: Given and When are its actions, and Then what they are expected to do.

use std::sync::LazyLock;

use gherkin::{Feature, GherkinEnv, Scenario, Step, StepType};
use regex::{Captures, Regex};

use super::draft::{self, Draft, clean, plain_text, text_at};
use super::prose::body::add_cells;
use super::prose::label::Title;
use super::role::Role;
use super::{Lines, Unread, pattern};
use crate::case::{Node, Problem, Value};

/// The parser's time grows with the square of a file's lines.
const MOST_LINES: usize = 10_000;

pub fn read(text: &str) -> Result<Vec<Draft>, Unread> {
    let text = plain_text(text);
    if text.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('#')) {
        return Err(Unread::no_cases("it is empty", "start it with `Feature:`"));
    }
    let feature = parse(&text)?;
    // All that is not a scenario's own may be copied into each.
    let scenarios = || feature.scenarios.iter().chain(feature.rules.iter().flat_map(|rule| &rule.scenarios));
    let own: usize = scenarios().map(|scenario| scenario.span.end - scenario.span.start).sum();
    super::refuse_many_copies(text.len().saturating_sub(own), scenarios().count())?;
    let mut cases = Vec::new();
    let of_feature = feature.scenarios.iter().map(|scenario| (None, scenario));
    let of_rules = feature.rules.iter().flat_map(|rule| rule.scenarios.iter().map(move |it| (Some(rule), it)));
    let (mut lines, mut comments) =
        (Lines::new(&text, 1), text.lines().zip(1..).filter(|(it, _)| it.trim_start().starts_with('#')).peekable());
    for (rule, scenario) in of_feature.chain(of_rules) {
        let line = scenario.position.line as u32;
        let (mut case, Title { id, title, .. }) = (Draft::at(line), Title::of(&scenario.name));
        case.put(Role::Id, "", id.unwrap_or_default(), line);
        case.put(Role::Title, "", title, line);
        let section = [&feature.name].into_iter().chain(rule.map(|rule| &rule.name)).cloned().collect::<Vec<_>>();
        case.put(Role::Section, "", &section.join(" > "), line);
        let tags = feature.tags.iter().chain(rule.iter().flat_map(|rule| &rule.tags)).chain(&scenario.tags);
        case.extend("tags", tags.map(|tag| text_at(tag, line)));
        case.put(Role::Other, "Feature", feature.description.as_deref().unwrap_or_default(), line);
        let backgrounds = feature.background.iter().chain(rule.and_then(|rule| rule.background.as_ref()));
        add(&mut case, backgrounds.flat_map(|background| &background.steps), scenario, &|line| line);
        let end = lines.at(scenario.steps.last().map_or(scenario.span.start, |last| last.span.end));
        while let Some((comment, line)) = comments.next_if(|(_, line)| *line <= end) {
            case.put(Role::Other, "Comments", comment.trim_start_matches(['#', ' ', '\t']), line);
        }
        cases.push(case);
    }
    if cases.is_empty() { Err(Unread::no_cases("it has no scenario", "add a `Scenario:`")) } else { Ok(cases) }
}

/// Adds the steps of a scenario that a cell or a field holds, with or without its first line.
pub fn add_scenario(case: &mut Draft, text: &str, line: u32) {
    let text = clean(text);
    let has_heading = text.lines().any(|line| line.trim_start().starts_with("Scenario"));
    let heading = if has_heading { "" } else { "Scenario Outline: -\n" };
    match parse(&format!("Feature: -\n{heading}{text}\n")).map(|feature| feature.scenarios).as_deref() {
        Ok([only]) if !only.steps.is_empty() => add(case, std::iter::empty(), only, &|_| line),
        _ => add_cells(case, [&text, "", ""], line),
    }
}

fn parse(text: &str) -> Result<Feature, Problem> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"at ([0-9]+):"));
    if text.lines().nth(MOST_LINES).is_some() {
        return Err(Problem::new(0, format!("the feature has more than {MOST_LINES} lines"), "split it"));
    }
    let feature = Feature::parse(text, GherkinEnv::default()).map_err(|error| {
        // The error gives its place only in its message.
        let line = PLACE.captures(&error.to_string()).and_then(|found| found[1].parse().ok()).unwrap_or(0);
        let fix =
            "start it with `Feature:`, `Scenario:`, Given, When, Then or And, and give a table's rows equal cells";
        Problem::new(line, "this line is not Gherkin", fix)
    })?;
    refuse_steps_in_descriptions(&feature)?;
    Ok(feature)
}

/// The parser takes whatever stands above a scenario's first step for its description.
fn refuse_steps_in_descriptions(feature: &Feature) -> Result<(), Problem> {
    static KEYWORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:(?i-u:given|when|then)[ :]|Rule:|Background:).*"));
    let scenarios = feature.scenarios.iter().chain(feature.rules.iter().flat_map(|rule| &rule.scenarios));
    let backgrounds = feature.background.iter().chain(feature.rules.iter().flat_map(|rule| &rule.background));
    let described = scenarios.map(|it| (&it.description, it.position.line));
    for (description, line) in described.chain(backgrounds.map(|it| (&it.description, it.position.line))) {
        if let Some(found) = KEYWORD.find(description.as_deref().unwrap_or_default()) {
            let fault = format!("“{}” would be read as a description, and not run", found.as_str().trim());
            let fix = "write `Given`, `When` or `Then` and a space, and give each scenario a step; or reword it";
            return Err(Problem::new(line as u32, fault, fix));
        }
    }
    Ok(())
}

fn add<'a>(
    case: &mut Draft,
    background: impl Iterator<Item = &'a Step>,
    scenario: &'a Scenario,
    line_of: &dyn Fn(u32) -> u32,
) {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([^<>\n]+)>"));
    let line = line_of(scenario.position.line as u32);
    case.put(Role::Description, "", scenario.description.as_deref().unwrap_or_default(), line);
    let tables = || scenario.examples.iter().filter_map(|examples| examples.table.as_ref()?.rows.split_first());
    let variable = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "_");
    let as_variable = |found: &Captures| match tables().any(|(names, _)| names.iter().any(|name| *name == found[1])) {
        true => format!("${{{}}}", variable(&found[1])),
        false => found[0].to_owned(),
    };
    // A scenario that nobody has written yet must not pass on its background.
    for step in background.filter(|_| !scenario.steps.is_empty()).chain(&scenario.steps) {
        let keyword = Some(step.keyword.as_str()).filter(|keyword| keyword.trim() != "*").unwrap_or_default();
        let mut text = format!("{} {}", keyword.trim(), step.value).trim().to_owned();
        text.extend(step.docstring.iter().map(|lines| format!("\n{}", lines.trim_matches('\n').trim_end())));
        text.extend(step.table.iter().flat_map(|table| &table.rows).map(|row| format!("\n| {} |", row.join(" | "))));
        let (text, line) = (PLACEHOLDER.replace_all(&text, as_variable), line_of(step.position.line as u32));
        match step.ty {
            StepType::Then => case.expect(&text, line),
            StepType::Given | StepType::When => case.steps.push(draft::step(&text, "", "", line)),
        }
    }
    for (names, rows) in tables() {
        let example = |row: &Vec<String>| {
            let values = names.iter().zip(row).map(|(name, value)| (variable(name), text_at(value, line)));
            Node { value: Value::Map(values.collect()), line }
        };
        case.extend("examples", rows.iter().map(example));
    }
}
