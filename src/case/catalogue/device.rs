//! The verbs that work with a device or its ACS.

use super::{Field, Kind, Verb};
use crate::case::{Command, Comparison, Node, Problem, Value};
use crate::words::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Phase,
    EmulatorAction,
    AcsTask,
    ParamGpv,
    SpaTaskVerify,
    CredLengthVerify,
}

words! {
    /// What an `emulator_action` can have the built-in device do.
    Tool {
        SetParameters = "set_parameters_batch",
        InvokeEvent = "invoke_event",
        AddObject = "add_object",
        DeleteObject = "delete_object",
        LimitInstances = "limit_instances",
        RunDiagnostic = "run_diagnostic",
        Reboot = "reboot",
        FactoryReset = "factory_reset",
        GoOffline = "go_offline",
        GoOnline = "go_online",
    }
}

words! {
    Diagnostic {
        Ping = "IPPingDiagnostic",
        Download = "DownloadDiagnostic",
        Upload = "UploadDiagnostic",
        NsLookup = "NSLookupDiagnostic",
        TraceRoute = "TraceRouteDiagnostic",
        NeighboringWiFi = "NeighboringWiFiDiagnostic",
    }
}

impl Diagnostic {
    /// In any letter case, and with or without `Diagnostic`.
    pub fn named(name: &str) -> Result<Self, String> {
        let bare = |name: &str| name.trim().to_lowercase().trim_end_matches('s').replace("diagnostic", "");
        let found = Self::ALL.iter().find(|it| bare(it.as_str()) == bare(name));
        found.map_or_else(|| name.parse(), |it| Ok(*it))
    }
}

const ACS_ACTIONS: &[&str] = &["spv", "gpv_direct", "add_object", "delete_object", "reboot", "factory_reset"];
const fn text(key: &'static str, label: &'static str, help: &'static str) -> Field {
    Field::optional(key, label, Kind::Text, help)
}

pub(super) static VERBS: &[Verb] = &[
    Verb::action("phase", "Phase", super::Op::Device(Op::Phase), "Applies one of the emulator's phases, and reloads.")
        .of(Field::required("target", "Phase", Kind::Position, "Its place under `phases`, from 1"))
        .validated_by(validate_phase),
    Verb::action("emulator_action", "Emulator", super::Op::Device(Op::EmulatorAction), "Changes the emulated device.")
        .of(Field::target("Tool", "Such as set_parameters_batch or invoke_event"))
        .with(&[Field::optional("params", "Arguments", Kind::Arguments, "Such as paths with their values")]),
    Verb::check("acs_task", "ACS task", super::Op::Device(Op::AcsTask), "Gives the ACS a task, and checks its effect.")
        .of(Field::required("target", "Action", Kind::Choice(ACS_ACTIONS), "What the ACS is to do"))
        .with(&[
            Field::optional("params", "Parameters", Kind::Data, "Paths with their values, or an object's path"),
            Field::optional("push", "Push", Kind::Flag, "If false, the task waits for the device's next Inform")
                .either_way(),
            Field::optional("reprovision", "Reprovision", Kind::Flag, "Set the values again after a factory reset"),
            Field::optional("verify_tasks_created", "Verify tasks", Kind::Flag, "Fail unless the device is asked"),
            text("wait_seconds", "Seconds to wait", "30 by default"),
            Field::optional("remember", "Remember", Kind::Data, "Variables to set, as name: path or name: instance"),
        ])
        .validated_by(validate_acs_task),
    Verb::check("param_gpv", "Check parameter", super::Op::Device(Op::ParamGpv), "Reads a parameter of the device.")
        .of(Field::target("Path", "Such as Device.WiFi.SSID.1.SSID"))
        .with(&[
            Field::optional("value", "Value", Kind::Data, "The value, or a test such as at_least: 5").after("is"),
            Field::optional("exists", "Exists", Kind::Flag, "If false, the device must lack it")
                .after("exists:")
                .either_way(),
            Field::optional("from", "Read from", Kind::Choice(&["acs", "device"]), "The ACS, if it has an API"),
        ])
        .validated_by(validate_param_gpv),
    Verb::check(
        "spa_task_verify",
        "Check task",
        super::Op::Device(Op::SpaTaskVerify),
        "Checks what the ACS asked of the device.",
    )
    .with(&[
        text("task_name", "Task", "Set parameter attributes by default").after("named"),
        text("task_value", "Value", "Such as Notification or Active").after("with"),
        text("value", "Value, by its other key", "The same as task_value").after("with"),
        text("parameter", "Parameter", "A path that the task must be about").after("for"),
    ]),
    Verb::check(
        "cred_length_verify",
        "Check credentials",
        super::Op::Device(Op::CredLengthVerify),
        "Checks the login that the ACS gives the device.",
    )
    .with(&[
        text("set_min", "Set the least length", "Sets the ACS's credentialMinLength first"),
        text("set_max", "Set the greatest length", "Sets the ACS's credentialMaxLength first"),
        text("min_len", "Least length", "Of the random part").after("from"),
        text("max_len", "Greatest length", "Of the random part").after("to"),
        text("oui", "OUI", "A prefix that does not count; by default the device's"),
        text("poll_seconds", "Seconds to wait", "30 by default"),
        Field::optional(
            "mode",
            "Mode",
            Kind::Choice(&["length", "individual", "accepted", "refused"]),
            "length by default",
        )
        .after("as"),
        text("login", "Login", "For the other modes"),
        text("password", "Password", "For the other modes"),
    ])
    .validated_by(validate_credentials),
];

/// The key under which the long form has a verb's target, if that is not `target`.
pub fn target_key(verb: &str) -> Option<&'static str> {
    let keys = [("phase", "phase_index"), ("emulator_action", "emulator_action"), ("acs_task", "acs_action")];
    keys.into_iter().find(|(name, _)| *name == verb).map(|(_, key)| key)
}

/// The paths in `params`, each with its value, which may be absent. They are a map, a list, or one path.
pub fn paths_in(params: &Node) -> Vec<(String, Node)> {
    let named = |node: &Node| {
        let path = node.as_text().or(node.text_at("name")).or(node.text_at("path"))?;
        Some((path.trim().to_owned(), node.get("value").cloned().unwrap_or_default()))
    };
    match ["parameters", "paths", "names"].iter().find_map(|key| params.get(key)) {
        Some(inner) => paths_in(inner),
        None if params.is_absent() => Vec::new(),
        None if params.is_list() => params.items().iter().flat_map(paths_in).collect(),
        None => named(params).map_or_else(|| beside(params, &[]), |one| vec![one]),
    }
}

/// The object that `params` names, and the values beside it.
pub fn object_in(params: &Node) -> Option<(String, Vec<(String, Node)>)> {
    const KEYS: [&str; 4] = ["path", "object", "object_name", "name"];
    match KEYS.iter().find_map(|key| params.text_at(key)) {
        Some(path) => {
            Some((path.trim().to_owned(), params.get("parameters").map_or_else(|| beside(params, &KEYS), paths_in)))
        }
        None => <[_; 1]>::try_from(paths_in(params)).ok().map(|[(path, values)]| (path, beside(&values, &[]))),
    }
}

fn beside(params: &Node, keys: &[&str]) -> Vec<(String, Node)> {
    let is_other = |key: &str| keys.contains(&key) || ["device_serial", "serial", "portal"].contains(&key);
    params.entries().iter().filter(|(key, _)| !is_other(key)).cloned().collect()
}

/// What a path under a `gpv_direct` must hold, if it says. An empty text is a value too.
pub fn expectation_of(written: &Node) -> Option<&Node> {
    Some(written).filter(|it| !it.is_absent() || matches!(it.value, Value::Text(_)))
}

/// True for a step that reads without comparing, or only queues a task. It cannot answer for its `expected`.
pub fn compares_nothing(command: &Command) -> bool {
    match command.verb.op {
        super::Op::Device(Op::ParamGpv) => {
            expectation_of(command.data("value")).is_none() && command.optional("exists").is_none()
        }
        super::Op::Device(Op::AcsTask) if command.target.trim().eq_ignore_ascii_case("gpv_direct") => {
            paths_in(command.data("params")).iter().all(|(_, written)| expectation_of(written).is_none())
        }
        super::Op::Device(Op::AcsTask) => crate::case::scalars::flag(command.text("push")) == Some(false),
        _ => false,
    }
}

fn problem(key: &str, fault: impl Into<String>, fix: &str) -> Result<(), Problem> {
    Err(Problem::new(0, fault, fix).at_key(key))
}

fn validate_phase(command: &Command) -> Result<(), Problem> {
    match command.is_open(&command.target) {
        true => problem("phase", "a phase cannot be chosen by a variable", "write its number"),
        false => Ok(()),
    }
}

fn validate_numbers(command: &Command, keys: &[&str]) -> Result<(), Problem> {
    let is_wrong = |text: &str| !command.is_open(text) && text.trim().parse::<u16>().is_err();
    match keys.iter().find(|key| command.optional(key).is_some_and(is_wrong)) {
        Some(key) => problem(key, format!("`{key}` cannot be `{}`", command.text(key)), "write a whole number"),
        None => Ok(()),
    }
}

fn validate_acs_task(command: &Command) -> Result<(), Problem> {
    let (action, params) = (command.target.trim().to_lowercase(), command.data("params"));
    let (paths, remember) = (paths_in(params), command.data("remember"));
    let fix = match action.as_str() {
        _ if params.as_text().is_some_and(|text| command.is_open(text)) => None,
        "spv" if paths.is_empty() || params.as_text().is_some() || paths.iter().any(|it| it.1.as_text().is_none()) => {
            Some("put `path: value` lines under it")
        }
        "gpv_direct" if paths.is_empty() => Some("list the paths, or put `path: expected value` lines under it"),
        "add_object" | "delete_object" if object_in(params).is_none() => Some("put `path: …` under it"),
        _ => None,
    };
    if let Some(fix) = fix {
        return problem("params", format!("`params` does not say what `{action}` is to work on"), fix);
    }
    if !remember.is_absent() && !remember.is_map() {
        return problem("remember", "`remember` must be a map", "put `name: path` lines under it");
    }
    if action == "gpv_direct" {
        paths.iter().try_for_each(|(_, expected)| validate_expected(command, "params", expected))?;
    }
    validate_numbers(command, &["wait_seconds"])
}

fn validate_expected(command: &Command, key: &str, expected: &Node) -> Result<(), Problem> {
    let fault = Comparison::of(expected).fault(&|text| command.is_open(text)).filter(|_| !expected.is_absent());
    fault.map_or(Ok(()), |(fault, fix)| problem(key, fault, &fix))
}

fn validate_param_gpv(command: &Command) -> Result<(), Problem> {
    let is_absent = crate::case::scalars::flag(command.text("exists")) == Some(false);
    if is_absent && !command.data("value").is_absent() {
        return problem("value", "a parameter that does not exist has no `value`", "remove one of the two");
    }
    validate_expected(command, "value", command.data("value"))
}

fn validate_credentials(command: &Command) -> Result<(), Problem> {
    const LENGTHS: [&str; 4] = ["min_len", "max_len", "set_min", "set_max"];
    let has = |key: &&str| command.optional(key).is_some();
    match command.optional("mode").map_or("length".into(), str::to_lowercase).trim() {
        "length" if !LENGTHS.iter().any(has) => {
            problem("min_len", "`cred_length_verify` has no length to check", "add `min_len` or `max_len`")
        }
        "individual" | "accepted" | "refused" if !["login", "password"].iter().any(has) => {
            problem("login", "this `mode` needs `login` or `password`", "add them to this step")
        }
        _ => validate_numbers(command, &LENGTHS).and(validate_numbers(command, &["poll_seconds"])),
    }
}
