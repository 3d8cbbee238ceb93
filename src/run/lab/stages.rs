//! The eight stages and the phases, as ordinary steps.

use super::{DevicePlan, SERIAL};
use crate::case::catalogue::Op;
use crate::case::catalogue::device::{self, Tool};
use crate::case::{DEFAULT_SERIAL, EmulatorPhase, EmulatorSetup, Node, Preflight, Step, Value};
use crate::phrase::Vocabulary;
use crate::run::library::Library;
use crate::run::script::{Item, Work};
use crate::run::task::Task;
use crate::run::{Phase, PlannedStep};

/// Marks the part of a step that is left when its other parts have run. No file can give a step this key.
pub const REST: &str = "rest of the step";
const RUN_DIAGNOSTICS: &str = "RUN_DIAGNOSTICS";

fn map<const N: usize>(entries: [(&str, Node); N]) -> Node {
    Value::Map(entries.into_iter().map(|(key, node)| (key.to_owned(), node)).collect()).into()
}

fn task(line: u32, step: Node, vocabulary: &Vocabulary) -> Task {
    let step = Step::read(&step).expect("the steps that are made here are valid");
    Task::of(&Step { line, ..step }, vocabulary)
}

fn tool(line: u32, tool: Tool, params: Node, library: &Library) -> Task {
    task(line, map([("emulator_action", Node::text(tool.as_str())), ("params", params)]), &library.vocabulary)
}

/// The step's own command, without its conditions and expectations.
fn rest_of(step: &Step, vocabulary: &Vocabulary) -> Task {
    let mut command = step.command.clone();
    command.fields.set(REST, Node::text("true"));
    Task::of(&Step { command, expected: None, ..Step::expecting("", step.line) }, vocabulary)
}

/// A `cred_length_verify` that sets the ACS's lengths first does so by a procedure, which undoes it later.
pub fn parts_of(step: &Step, vocabulary: &Vocabulary) -> Option<Vec<Task>> {
    let command = &step.command;
    if command.verb.op != Op::Device(device::Op::CredLengthVerify) || command.flag(REST) {
        return None;
    }
    let setting = |(key, name): (&str, &str)| {
        let with = map([("name", Node::text(name)), ("value", Node::text(command.optional(key)?))]);
        Some(task(step.line, map([("call", Node::text("set_acs_param")), ("with", with)]), vocabulary))
    };
    let settings = [("set_min", "credentialMinLength"), ("set_max", "credentialMaxLength")];
    let mut parts: Vec<Task> = settings.into_iter().filter_map(setting).collect();
    (!parts.is_empty()).then(|| {
        parts.push(rest_of(step, vocabulary));
        parts
    })
}

fn is_diagnostic(entry: &Preflight) -> bool {
    let action = entry.action.to_uppercase();
    action.starts_with("RUN_") && action.contains("DIAGNOSTIC")
}

/// Stops an action that names another device than the only one that it can work with.
fn own_device_only(entry: &Preflight, serial: &str, library: &Library) -> Task {
    let because = format!("{} works only with the case's own device, which is not {serial}.", entry.action);
    let is_other = Node::text(format!("${{{SERIAL}}} != {serial}"));
    let step = map([("conclude", Node::text("blocked")), ("because", Node::text(because)), ("if", is_other)]);
    task(entry.line, step, &library.vocabulary)
}

/// A diagnostic's results may stand among its other arguments. With `is_pooled`, the default serial is the case's.
fn call(entry: &Preflight, is_pooled: bool, library: &Library) -> Vec<Task> {
    let name = entry.action.to_lowercase();
    let takes = |key: &str| library.routine(&name).is_ok_and(|it| it.procedure.parameter(key).is_some());
    let (mut with, mut results) = (Node::empty_map(), entry.params.get("results").cloned().unwrap_or_default());
    let mut parts = Vec::new();
    for (key, value) in entry.params.entries() {
        match key.as_str() {
            key if takes(key) => with.set(key, value.clone()),
            "portal" => {}
            SERIAL if value.is_absent() || is_pooled && value.inline().trim() == DEFAULT_SERIAL => {}
            SERIAL if takes("device") => with.set("device", entry.params.get("device").unwrap_or(value).clone()),
            SERIAL => parts.push(own_device_only(entry, value.inline().trim(), library)),
            "type" | "diagnostic_type" if takes("diagnostic") => with.set("diagnostic", value.clone()),
            "parameter" | "param" if takes("path") => with.set("path", value.clone()),
            key if is_diagnostic(entry) && takes("results") => results.set(key, value.clone()),
            key => with.set(key, value.clone()),
        }
    }
    if results.is_map() {
        with.set("results", results);
    }
    parts.push(task(entry.line, map([("call", Node::text(name)), ("with", with)]), &library.vocabulary));
    parts
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl DevicePlan {
    /// What runs before all else.
    pub fn stages(&self, library: &Library) -> Vec<Item> {
        let setup = &self.setup;
        let stage = |verb: &str, summary: String, parts: Vec<Task>| {
            let line = parts.first().map_or(setup.line, |part| part.step.line);
            let whole = Task::of(&Step { expected: None, ..Step::expecting("", line) }, &library.vocabulary);
            let listed = PlannedStep { verb: verb.to_owned(), ..PlannedStep::of(Phase::Emulator, summary) };
            Item { listed, file: None, work: Work::Task(Task { reading: Some(Ok(parts)), ..whole }.into()) }
        };
        let precondition = |it: &Preflight| {
            stage("ui_preconditions", format!("Run {}", it.action), call(it, self.takes_any_serial, library))
        };
        let mut preconditions: Vec<Item> = setup.ui_preconditions.iter().map(precondition).collect();
        if !self.is_emulated {
            return preconditions;
        }
        if preconditions.is_empty() {
            preconditions.push(stage("ui_preconditions", "No UI preconditions".into(), Vec::new()));
        }
        let filled = |verb: &str, summary: String, none: &str, parts: Vec<Task>| {
            stage(verb, if parts.is_empty() { none.to_owned() } else { summary }, parts)
        };
        let plain = |which| tool(setup.line, which, Node::default(), library);
        let delete = |path: &Node| tool(path.line, Tool::DeleteObject, map([("path", path.clone())]), library);
        let limit = |(path, most): &(String, Node)| {
            tool(most.line, Tool::LimitInstances, map([("path", Node::text(path)), ("count", most.clone())]), library)
        };
        let (limits, hosts) = (&setup.instance_limits, self.host_limit());
        let first = setup.phases.first().map(|phase| self.changes(phase, library)).unwrap_or_default();
        let pushing = self.tree_name.as_ref().map(|name| format!(", and push “{name}”")).unwrap_or_default();
        let opening = [
            stage("tree_file", format!("Reset the device{pushing}"), vec![plain(Tool::FactoryReset)]),
            filled(
                "delete_objects",
                format!("Delete {}", count(setup.delete_objects.len(), "object")),
                "No objects to delete",
                setup.delete_objects.iter().map(delete).collect(),
            ),
            filled(
                "instance_limits",
                format!("Limit {}", count(limits.len(), "table")),
                "No instance limits",
                limits.iter().map(limit).collect(),
            ),
            filled(
                "wifi_client_limit",
                "Limit the hosts".into(),
                "No Wi-Fi client limit",
                hosts.iter().map(limit).collect(),
            ),
            filled(
                "parameters",
                format!("Set {}", count(setup.parameters.entries().len(), "parameter")),
                "No parameters",
                setting(&setup.parameters, library).into_iter().collect(),
            ),
        ];
        let closing = [
            stage("inform", "Inform the ACS".into(), vec![plain(Tool::InvokeEvent)]),
            filled("phases", format!("Apply phase 1{}", self.name_of(1)), "No parameters of a first phase", first),
        ];
        opening.into_iter().chain(preconditions).chain(closing).collect()
    }

    /// `wifi_client_limit` as an instance limit.
    fn host_limit(&self) -> Option<(String, Node)> {
        let tr098 = "InternetGatewayDevice.LANDevice.1.Hosts.Host.";
        let table = if self.tree.as_ref().is_some_and(|it| it.contains(tr098)) { tr098 } else { "Device.Hosts.Host." };
        Some((table.to_owned(), self.setup.wifi_client_limit.clone()?))
    }

    fn name_of(&self, index: usize) -> String {
        let name = self.setup.phases.get(index - 1).map(|phase| &phase.name).filter(|name| !name.is_empty());
        name.map(|name| format!(": {name}")).unwrap_or_default()
    }

    fn changes(&self, phase: &EmulatorPhase, library: &Library) -> Vec<Task> {
        let inform = || tool(phase.line, Tool::InvokeEvent, Node::default(), library);
        setting(&phase.parameters, library).map(|set| vec![set, inform()]).unwrap_or_default()
    }

    /// Gives a `phase` step all that its phase says to do.
    pub fn expand(&self, item: &mut Item, library: &Library) {
        let Some(task) = item.task() else { return };
        let Some(index) = EmulatorSetup::phase_of(&task.step).filter(|it| (1..=self.setup.phases.len()).contains(it))
        else {
            return;
        };
        let phase = &self.setup.phases[index - 1];
        let mut parts = self.changes(phase, library);
        let preflight = self.preflight_of(phase);
        let at = parts.len().min(1);
        parts.splice(at..at, preflight.iter().flat_map(|entry| call(entry, self.takes_any_serial, library)));
        parts.push(rest_of(&task.step, &library.vocabulary));
        let reading = Some(Ok(parts));
        item.work = Work::Task(Task { reading, ..task.clone() }.into());
        item.listed.summary = format!("Phase {index}{}", self.name_of(index));
    }

    /// With `diag_params` laid over its diagnostics. A phase that has none of its own reruns the case's, if it has
    /// `diag_params` or no parameters.
    fn preflight_of(&self, phase: &EmulatorPhase) -> Vec<Preflight> {
        let (mut entries, own) = (phase.preflight.clone(), phase.diag_params.entries());
        let names_one =
            ["diagnostic", "type", "diagnostic_type"].iter().any(|key| phase.diag_params.get(key).is_some());
        if !entries.iter().any(is_diagnostic)
            && !names_one
            && (!own.is_empty() || phase.parameters.entries().is_empty())
        {
            entries.extend(self.setup.ui_preconditions.iter().filter(|it| is_diagnostic(it)).cloned());
        }
        if !entries.iter().any(is_diagnostic) && !own.is_empty() {
            entries.push(Preflight {
                line: phase.diag_params.line,
                action: RUN_DIAGNOSTICS.into(),
                params: Node::empty_map(),
            });
        }
        for entry in entries.iter_mut().filter(|it| is_diagnostic(it)) {
            own.iter().for_each(|(key, value)| entry.params.set(key, value.clone()));
        }
        entries
    }
}

fn setting(parameters: &Node, library: &Library) -> Option<Task> {
    let params = map([("parameters", parameters.clone())]);
    (!parameters.entries().is_empty()).then(|| tool(parameters.line, Tool::SetParameters, params, library))
}
