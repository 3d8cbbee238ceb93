//! A valid `emulator_setup` block.

use super::{Node, Problem, Step, nearest};

pub const DEFAULT_SERIAL: &str = "test-runner-001";
const KEYS: [&str; 10] = [
    "device_serial",
    "protocol",
    "tree_file",
    "kpi_type",
    "parameters",
    "delete_objects",
    "instance_limits",
    "wifi_client_limit",
    "ui_preconditions",
    "phases",
];

/// Texts may still hold references, and nodes know their lines.
#[derive(Debug, Clone, Default)]
pub struct EmulatorSetup {
    pub line: u32,
    pub device_serial: Option<String>,
    /// One of [`Self::PROTOCOLS`].
    pub protocol: Option<&'static str>,
    pub tree_file: Option<String>,
    pub kpi_type: Option<String>,
    /// A map of paths to texts.
    pub parameters: Node,
    pub delete_objects: Vec<Node>,
    /// Tables, each with a whole number.
    pub instance_limits: Vec<(String, Node)>,
    pub wifi_client_limit: Option<Node>,
    pub ui_preconditions: Vec<Preflight>,
    pub phases: Vec<EmulatorPhase>,
}

/// An entry of `ui_preconditions`, or of a phase's `preflight`.
#[derive(Debug, Clone)]
pub struct Preflight {
    pub line: u32,
    /// As written. In lower case it names a procedure.
    pub action: String,
    /// A map of that procedure's arguments.
    pub params: Node,
}

#[derive(Debug, Clone, Default)]
pub struct EmulatorPhase {
    pub line: u32,
    pub name: String,
    pub parameters: Node,
    pub preflight: Vec<Preflight>,
    pub diag_params: Node,
}

impl EmulatorSetup {
    pub const KEY: &str = "emulator_setup";
    /// The first two are the built-in device's.
    pub const PROTOCOLS: [&str; 6] = ["TR-181", "TR-098", "USP", "LwM2M", "MQTT", "CoAP"];

    /// Validates the block, and gives every problem at once. Unknown keys are allowed unless they look like typos.
    pub fn read(block: &Node) -> Result<Self, Vec<Problem>> {
        let mut reader = Reader::default();
        let setup = reader.setup(block);
        if reader.0.is_empty() { Ok(setup) } else { Err(reader.0) }
    }

    /// The block of a case, if it has one. Each `phase` step must name one of its phases.
    pub(super) fn of_case(document: &Node, steps: &[Step], problems: &mut Vec<Problem>) -> Option<Self> {
        let read = document.get(Self::KEY).filter(|block| !block.is_absent()).map(Self::read).transpose();
        let mut setup = read.map_err(|found| problems.extend(found)).ok()?;
        let count = setup.as_ref().map_or(0, |setup| setup.phases.len());
        for step in steps {
            if let Some(index) = Self::phase_of(step).filter(|index| *index > count) {
                let number = document.get("steps").and_then(|it| it.items().iter().position(|it| it.line == step.line));
                let fault = format!("there is no phase {index}: `emulator_setup` has {count}");
                let problem = Problem::new(step.line, fault, "add it under `phases`, which count from 1");
                problems.push(Problem { step: number.map(|at| at + 1), ..problem.at_key("phase_index") });
            }
        }
        if let Some(setup) = &mut setup {
            setup.kpi_type = setup.kpi_type.take().or(document.text_at("kpi_type").map(|it| it.trim().to_owned()));
        }
        setup
    }

    /// The phase that a `phase` step names, from 1.
    pub fn phase_of(step: &Step) -> Option<usize> {
        let command = Some(&step.command).filter(|command| command.verb.name == "phase")?;
        command.target.trim().parse().ok()
    }

    /// False if it gives no more than a serial and `ui_preconditions`.
    pub fn describes_a_device(&self) -> bool {
        self.tree_file.is_some()
            || self.kpi_type.is_some()
            || !self.is_cwmp()
            || !self.parameters.entries().is_empty()
            || !self.delete_objects.is_empty()
            || !self.instance_limits.is_empty()
            || self.wifi_client_limit.is_some()
            || !self.phases.is_empty()
    }

    /// True unless its protocol needs an outside emulator.
    pub fn is_cwmp(&self) -> bool {
        self.protocol.is_none_or(|protocol| Self::PROTOCOLS[..2].contains(&protocol))
    }
}

#[derive(Default)]
struct Reader(Vec<Problem>);

impl Reader {
    fn setup(&mut self, block: &Node) -> EmulatorSetup {
        self.keys(block, EmulatorSetup::KEY, &KEYS);
        let limits = self.texts(block, "instance_limits").entries().to_vec();
        let wifi_client_limit = block.get("wifi_client_limit").filter(|node| !node.is_absent()).cloned();
        for (name, limit) in
            limits.iter().map(|(a, b)| (a.as_str(), b)).chain(wifi_client_limit.iter().map(|it| (KEYS[7], it)))
        {
            if limit.inline().trim().parse::<usize>().is_err() && !limit.inline().contains('{') {
                self.fault(limit, format!("`{name}` cannot be `{}`", limit.inline()), "write a whole number from 0");
            }
        }
        let delete_objects: Vec<Node> = self.list(block, "delete_objects").into_iter().cloned().collect();
        for path in delete_objects.iter().filter(|path| path.as_text().is_none()) {
            self.fault(path, "`delete_objects` must be a list of paths".into(), "write `- Device.Hosts.Host.2.`");
        }
        EmulatorSetup {
            line: block.line,
            device_serial: self.text(block, "device_serial"),
            protocol: self.protocol(block),
            tree_file: self.text(block, "tree_file"),
            kpi_type: self.text(block, "kpi_type"),
            parameters: self.texts(block, "parameters"),
            delete_objects,
            instance_limits: limits,
            wifi_client_limit,
            ui_preconditions: self.preflights(block, "ui_preconditions"),
            phases: self.list(block, "phases").into_iter().map(|phase| self.phase(phase)).collect(),
        }
    }

    fn protocol(&mut self, block: &Node) -> Option<&'static str> {
        let bare = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let written = self.text(block, "protocol")?;
        let name = match bare(&written).as_str() {
            "tr069" | "cwmp" | "tr181/tr098" => return None,
            "tr369" => "usp".to_owned(),
            name => name.to_owned(),
        };
        let protocol = EmulatorSetup::PROTOCOLS.into_iter().find(|protocol| bare(protocol) == name);
        if protocol.is_none() {
            let fix = format!("write one of {}", EmulatorSetup::PROTOCOLS.join(", "));
            self.fault(block.get("protocol")?, format!("there is no protocol `{written}`"), &fix);
        }
        protocol
    }

    fn phase(&mut self, phase: &Node) -> EmulatorPhase {
        self.keys(phase, "a phase", &["parameters", "preflight", "diag_params"]);
        EmulatorPhase {
            line: phase.line,
            name: self.text(phase, "name").unwrap_or_default(),
            parameters: self.texts(phase, "parameters"),
            preflight: self.preflights(phase, "preflight"),
            diag_params: self.map(phase, "diag_params"),
        }
    }

    /// An entry is an action's name, or a map with `action`. Its arguments are under `params`, or beside `action`.
    fn preflights(&mut self, parent: &Node, key: &str) -> Vec<Preflight> {
        let mut preflights = Vec::new();
        for entry in self.list(parent, key) {
            let Some(action) = entry.as_text().or(entry.text_at("action")) else {
                self.fault(entry, format!("this entry of `{key}` has no `action`"), "add one, or remove the entry");
                continue;
            };
            let is_flat = entry.get("acs_action").is_some();
            let mut params = if is_flat { Node::empty_map() } else { self.map(entry, "params") };
            let beside = entry.entries().iter().filter(|(key, _)| key != "action" && (is_flat || key != "params"));
            beside.for_each(|(key, value)| params.set(key, value.clone()));
            preflights.push(Preflight { line: entry.line, action: action.trim().to_owned(), params });
        }
        preflights
    }

    fn keys(&mut self, node: &Node, name: &str, keys: &[&str]) {
        if !node.is_map() && !node.is_absent() {
            self.fault(node, format!("{name} must be a map"), "put `key: value` lines under it");
        }
        for (key, value) in node.entries() {
            if let Some(meant) = nearest(key, keys.iter().copied()).filter(|meant| meant != key) {
                self.fault(value, format!("`{key}` is not a key, so it would be ignored"), &format!("write `{meant}`"));
            }
        }
    }

    /// One entry may stand for the list.
    fn list<'a>(&self, parent: &'a Node, key: &str) -> Vec<&'a Node> {
        let Some(node) = parent.get(key) else { return Vec::new() };
        let items = if node.is_list() { node.items() } else { std::slice::from_ref(node) };
        items.iter().filter(|it| !it.is_absent() && (node.is_list() || **it != Node::empty_map())).collect()
    }

    fn map(&mut self, parent: &Node, key: &str) -> Node {
        match parent.get(key) {
            Some(node) if node.is_map() => return node.clone(),
            Some(node) if !node.is_absent() && *node != Node::list([]) => {
                self.fault(node, format!("`{key}` must be a map"), "put `name: value` lines under it");
            }
            _ => {}
        }
        Node::empty_map()
    }

    fn texts(&mut self, parent: &Node, key: &str) -> Node {
        let map = self.map(parent, key);
        map.entries().iter().for_each(|(path, _)| drop(self.text(&map, path)));
        map
    }

    fn text(&mut self, parent: &Node, key: &str) -> Option<String> {
        if let Err(problem) = super::step::scalar(parent, key) {
            self.0.push(problem.at_key(EmulatorSetup::KEY));
        }
        parent.text_at(key).map(|text| text.trim().to_owned())
    }

    fn fault(&mut self, node: &Node, fault: String, fix: &str) {
        self.0.push(Problem::new(node.line, fault, fix).at_key(EmulatorSetup::KEY));
    }
}
