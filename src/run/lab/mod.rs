//! Plans a case's device: whether it has one, its tree and serial, and the steps that its block comes to.

mod coverage;
mod stages;

use std::sync::Arc;

pub use coverage::tree_problems;
pub use stages::{REST, parts_of};

use super::library::Library;
use super::script::Script;
use super::variables::Variables;
use crate::case::catalogue::{Op, device};
use crate::case::{Case, DEFAULT_SERIAL, EmulatorSetup, Evidence, Node, Problem, Step};
use crate::device::Tree;
use crate::project::{Acs, Environment};

/// The name under `emulators` of an outside emulator that replaces the built-in device.
const OUTSIDE_CWMP: &str = "tr069";
const USUAL_POOL: usize = 16;
pub const SERIAL: &str = "device_serial";

#[derive(Debug, Clone)]
pub struct DevicePlan {
    pub setup: EmulatorSetup,
    /// If not, only its `ui_preconditions` run.
    pub is_emulated: bool,
    pub tree_name: Option<String>,
    /// `None` if it has no name, or cannot be read.
    pub tree: Option<Arc<Tree>>,
    /// The case names no serial, or only the default one and only in its block.
    pub takes_any_serial: bool,
    /// Why the tree cannot be read.
    pub problems: Vec<Problem>,
}

impl DevicePlan {
    /// `has_serial` says that the run or the environment gives `device_serial`.
    pub fn of(
        case: &Case,
        document: &Node,
        library: &Library,
        environment: &Environment,
        has_serial: bool,
    ) -> Option<Self> {
        let has_serial = has_serial || environment.variables.contains_key(SERIAL) || document.text_at(SERIAL).is_some();
        let is_needed = case.steps.iter().flat_map(ops_of).any(|op| match op {
            Op::Device(device::Op::AcsTask | device::Op::ParamGpv) => !has_serial && case.emulator.is_none(),
            op => matches!(op, Op::Device(_)),
        });
        let setup = case.emulator.clone().or_else(|| is_needed.then(EmulatorSetup::default))?;
        let has_acs = environment.acs.cwmp_url.is_some() || environment.emulators.contains_key(OUTSIDE_CWMP);
        let is_emulated = is_needed || has_acs || setup.describes_a_device();
        let usual = match setup.protocol {
            Some("TR-098") => Some("098.xml"),
            _ => setup.is_cwmp().then(|| Tree::template_for(setup.kpi_type.as_deref().unwrap_or_default())),
        };
        let tree_name = setup.tree_file.clone().or(usual.map(str::to_owned)).filter(|_| is_emulated);
        let (tree, problems) = match tree_name.as_deref().map(|name| library.tree(name)).transpose() {
            Ok(tree) => (tree, Vec::new()),
            Err(problem) => {
                let line = document.get(EmulatorSetup::KEY).and_then(|it| it.get("tree_file")).map_or(0, |it| it.line);
                (None, vec![Problem { line, ..problem.at_key(EmulatorSetup::KEY) }])
            }
        };
        let takes_any_serial = match setup.device_serial.as_deref() {
            Some(serial) => serial == DEFAULT_SERIAL && document.inline().matches(serial).count() == 1,
            None => document.text_at(SERIAL).is_none(),
        };
        Some(Self { setup, is_emulated, tree_name, tree, takes_any_serial, problems })
    }

    /// The name under the environment's `emulators` of the server for its protocol.
    pub fn emulator_name(&self) -> String {
        self.setup.protocol.filter(|_| !self.setup.is_cwmp()).unwrap_or(OUTSIDE_CWMP).to_lowercase()
    }

    /// A monitoring rule pulls values itself, and a periodic Inform would come between.
    pub fn informs_periodically(&self) -> bool {
        let mut all = self.setup.ui_preconditions.iter().chain(self.setup.phases.iter().flat_map(|it| &it.preflight));
        !all.any(|entry| entry.action.eq_ignore_ascii_case("create_monitoring"))
    }
}

/// What a step does, and how its evidence is checked.
fn ops_of(step: &Step) -> impl Iterator<Item = Op> {
    let checks = Evidence::of(&step.command).unwrap_or_default().into_iter().filter_map(|piece| match piece {
        Evidence::Measured(check) => Some(Step::read(&check).ok()?.command.verb.op),
        _ => None,
    });
    checks.chain([step.command.verb.op])
}

/// A serial that is to come from the pool stays awaited.
pub fn declare_serial(device: Option<&DevicePlan>, document: &Node, variables: &mut Variables) {
    let own = document.get(EmulatorSetup::KEY).and_then(|block| block.text_at(SERIAL)).or(document.text_at(SERIAL));
    match device.filter(|device| device.takes_any_serial) {
        Some(device) if device.is_emulated => variables.expect(SERIAL),
        Some(_) if own.is_none() && !variables.has_value(SERIAL) => variables.declare(SERIAL, Some(DEFAULT_SERIAL)),
        _ => own.into_iter().for_each(|serial| variables.declare(SERIAL, Some(serial))),
    }
}

/// Keeps cases with one serial from taking a job only to wait for each other.
pub fn serial_lock(script: &Script, document: &Node) -> Option<String> {
    let names_one = |node: &Node| node.text_at(SERIAL).is_some();
    let is_own = names_one(document) || document.get(EmulatorSetup::KEY).is_some_and(names_one);
    let has_device = is_own || script.device.as_ref().is_some_and(|device| device.is_emulated);
    let serial = has_device.then(|| script.variables.expand("${device_serial}", &|_| None).ok())??;
    Some(format!("serial {}", serial.trim()))
}

pub fn pool(acs: &Acs) -> Vec<String> {
    let usual = |number| format!("{}{number:03}", DEFAULT_SERIAL.trim_end_matches(char::is_numeric));
    if acs.serials.is_empty() { (1..=USUAL_POOL).map(usual).collect() } else { acs.serials.clone() }
}
