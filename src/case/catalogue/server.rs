//! The verbs that need no browser.

use regex::Regex;

use super::{Field, Kind, Verb};
use crate::case::{Command, Comparison, Problem, Subject, scalars};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Http,
    Script,
    DbQuery,
    LogCheck,
    Compare,
}

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

const fn test(key: &'static str, label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::optional(key, label, Kind::Text, help).after(joiner)
}

/// One that also takes a list or a map.
const fn any_test(key: &'static str, label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::optional(key, label, Kind::Data, help).after(joiner)
}

pub(super) static VERBS: &[Verb] = &[
    Verb::action("http", "Request", super::Op::Server(Op::Http), "Calls an API, and checks its answer.")
        .of(Field::target("Request", "A method and a path, such as GET /api/devices"))
        .with(&[
            Field::optional("json", "JSON body", Kind::Data, "Sent as application/json"),
            Field::optional("form", "Form body", Kind::Data, "Fields to send as a form does, as name: value"),
            Field::optional("body", "Text body", Kind::Prose, "Sent as it is"),
            Field::optional("headers", "Headers", Kind::Data, "As name: value"),
            Field::optional("token", "Bearer token", Kind::Text, "For the Authorization header, unless it is empty"),
            Field::optional("expect", "Expect", Kind::Data, "Such as status: 201 and $.name: Router"),
            Field::optional(
                "retry_for",
                "Retry for",
                Kind::Duration,
                "Repeats a GET this long, until it is as expected",
            ),
            Field::optional("remember", "Remember", Kind::Data, "Variables to set, such as id: $.id"),
        ])
        .validated_by(validate_http),
    Verb::action("script", "Script", super::Op::Server(Op::Script), "Runs a script, and reports its checks.")
        .of(Field::target("Script", "A name under _scripts/"))
        .with(&[Field::optional("with", "Arguments", Kind::Data, "What the script reads as JSON, as name: value")])
        .validated_by(validate_script),
    Verb::action("db_query", "Query", super::Op::Server(Op::DbQuery), "Runs SQL, and checks its rows.")
        .of(Field::optional("target", "SQL", Kind::Prose, "One statement; each ${variable} is sent as a parameter"))
        .with(&[
            Field::optional("database", "Database", Kind::Text, "One of the environment's, if it has several")
                .after("in"),
            Field::optional("expect", "Expect", Kind::Data, "Such as rows: 1, or a column with its value"),
            Field::optional("remember", "Remember", Kind::Data, "Variables to set, as name: column"),
        ])
        .validated_by(|command| validate_readings(command, Subject::of_table)),
    Verb::action("log_check", "Check log", super::Op::Server(Op::LogCheck), "Warns of errors logged during the case.")
        .of(Field::optional("target", "Log", Kind::Text, "One of the environment's; all of them if empty"))
        .with(&[
            Field::optional("pattern", "Warn of", Kind::Text, "A regular expression; by default, words such as error")
                .after("for"),
            Field::optional("ignore", "Ignore", Kind::List, "Regular expressions for lines that do not count"),
            Field::optional("contains", "Must contain", Kind::Text, "Text to wait for; it is a warning if none comes"),
        ])
        .validated_by(validate_log_check),
    Verb::check("compare", "Compare", super::Op::Server(Op::Compare), "Checks a remembered value.")
        .of(Field::target("Value", "Such as ${total}"))
        .with(&[
            any_test("equals", "Equals", "equals", "The same text"),
            any_test("not_equals", "Differs from", "differs from", "Any other text"),
            any_test("contains", "Contains", "contains", "A part of the text, or an item of a list"),
            any_test("not_contains", "Lacks", "lacks", "No part of the text, or no item of a list"),
            test("matches", "Matches", "matches", "A regular expression"),
            test("greater_than", "Greater than", "is greater than", "A number or a date"),
            test("at_least", "At least", "is at least", "A number or a date"),
            test("less_than", "Less than", "is less than", "A number or a date"),
            test("at_most", "At most", "is at most", "A number or a date"),
            test("length", "Length", "has length", "Of a text or a list, such as 3 or >0"),
            Field::optional("one_of", "One of", Kind::Data, "A list, such as [new, paid]").after("is one of"),
        ])
        .validated_by(validate_compare),
];

/// The method, in capitals, and the address of an `http` step.
pub fn request_line(target: &str) -> Option<(&'static str, &str)> {
    let (written, address) = target.trim().split_once(char::is_whitespace)?;
    Some((METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(written))?, address.trim()))
}

fn problem(key: &str, fault: impl Into<String>, fix: impl Into<String>) -> Result<(), Problem> {
    Err(Problem::new(0, fault, fix).at_key(key))
}

fn validate_http(command: &Command) -> Result<(), Problem> {
    let first_word = command.target.split_whitespace().next().unwrap_or_default();
    if request_line(&command.target).is_none() && !(command.is_open(first_word) && first_word.starts_with(['$', '{'])) {
        let fix = format!("write it like `GET /api/devices`, with one of {}", METHODS.join(", "));
        return problem("http", format!("`{}` is not a method and a path", command.target), fix);
    }
    if let [first, second, ..] =
        ["json", "form", "body"].into_iter().filter(|key| !command.data(key).is_absent()).collect::<Vec<_>>()[..]
    {
        return problem(second, format!("`{first}` and `{second}` are both the body"), "remove one");
    }
    if command.optional("retry_for").is_some() && !command.is_repeatable() && !command.is_open(first_word) {
        return problem("retry_for", "`retry_for` repeats only a GET or a HEAD", "put it on the request that follows");
    }
    for key in ["headers", "form"] {
        let node = command.data(key);
        if !node.is_absent() && (!node.is_map() || node.entries().iter().any(|(_, value)| value.as_text().is_none())) {
            return problem(key, format!("`{key}` must be a map of texts"), "put `name: value` lines under it");
        }
    }
    validate_readings(command, Subject::of_response)
}

fn validate_readings(command: &Command, read: fn(&str) -> Result<Subject, (String, String)>) -> Result<(), Problem> {
    let (expect, remember) = (command.data("expect"), command.data("remember"));
    for (key, node) in [("expect", expect), ("remember", remember)] {
        if !node.is_map() && !node.is_absent() {
            return problem(key, format!("`{key}` must be a map"), "put `key: value` lines under it");
        }
    }
    for (key, expected) in expect.entries().iter().filter(|(key, _)| !command.is_open(key)) {
        let judged = read(key).map(|subject| subject.fault(expected, &|text| command.is_open(text)));
        if let Err((fault, fix)) | Ok(Some((fault, fix))) = judged {
            return problem("expect", format!("in `expect` at `{key}`, {fault}"), fix);
        }
    }
    for (name, _) in remember.entries() {
        let Some(source) = remember.text_at(name).filter(|_| scalars::is_name(name)) else {
            return problem(
                "remember",
                format!("`remember` cannot have `{name}` like this"),
                "write it like `id: $.id`",
            );
        };
        if let (Err((fault, fix)), false) = (read(source), command.is_open(source)) {
            return problem("remember", format!("in `remember`, {fault}"), fix);
        }
    }
    Ok(())
}

fn validate_script(command: &Command) -> Result<(), Problem> {
    let is_plain = |name: &str| name.split('.').all(scalars::is_name);
    if !command.target.trim().split('/').all(is_plain) {
        let fix = "write the name of a file under _scripts/, without variables";
        return problem("script", format!("a script cannot be called `{}`", command.target), fix);
    }
    Ok(())
}

fn validate_log_check(command: &Command) -> Result<(), Problem> {
    let patterns = command.list("ignore").into_iter().map(|pattern| ("ignore", pattern));
    for (key, pattern) in patterns.chain([("pattern", command.text("pattern").to_owned())]) {
        if !command.is_open(&pattern) && Regex::new(&pattern).is_err() {
            let fix = "put `\\` before each `(`, `[` or `*` that is meant as itself";
            return problem(key, format!("`{pattern}` is not a regular expression"), fix);
        }
    }
    Ok(())
}

fn validate_compare(command: &Command) -> Result<(), Problem> {
    if command.fields.entries().is_empty() {
        return problem("compare", "`compare` has nothing to compare to", "add a line such as `equals: 5`");
    }
    match Comparison::of(&command.fields).fault(&|text| command.is_open(text)) {
        Some((fault, fix)) => problem("compare", fault, fix),
        None => Ok(()),
    }
}
