//! The steps that work with a device or its ACS.

mod acs;
mod acs_task;
mod checks;
mod credentials;
mod emulator;
mod outside;

use std::collections::HashMap;
use std::time::Duration;

use url::Url;

use super::{Context, Judged, Judgement, Performer};
use crate::case::catalogue::device::Op;
use crate::case::{Command, DEFAULT_SERIAL, DEFAULT_TIMEOUT, Node};
use crate::device::{self, AcsDevice, Cpe, Fault, Tree};
use crate::run::Outcome;
use crate::run::lab::{self, DevicePlan, REST, SERIAL};
use crate::run::queue::Lease;

const USUAL_LIMIT: Duration = Duration::from_secs(30);
/// However short a check's own timeout is, its first reading gets this long.
const LEAST_READING: Duration = Duration::from_secs(5);

/// Paths with their values.
type Values = Vec<(String, String)>;

/// The device of one attempt at a case.
#[derive(Default)]
pub(super) struct Lab<'a> {
    plan: Option<&'a DevicePlan>,
    lease: Option<Lease>,
    cpe: Option<Cpe>,
    at_acs: Option<AcsDevice>,
    /// How many requests the ACS had made when the setup ended.
    setup_requests: usize,
    /// How many it had made when a `spa_task_verify` of this method, value and path last passed.
    answered: HashMap<(String, String, Option<String>), usize>,
    /// The ACS has yet to read the whole tree, whose rows have changed.
    is_reshaped: bool,
}

impl<'a> Lab<'a> {
    pub fn of(plan: Option<&'a DevicePlan>) -> Self {
        Self { plan: plan.filter(|plan| plan.is_emulated), ..Self::default() }
    }

    pub fn end_stage(&mut self) {
        self.setup_requests = self.cpe.as_ref().map_or(0, Cpe::request_count);
    }

    fn cpe(&self) -> Judged<&Cpe> {
        let lacking = || Judgement::blocked("This step needs the built-in device. Give the case an `emulator_setup`.");
        self.cpe.as_ref().ok_or_else(lacking)
    }

    /// A path may leave out the root. Those of an outside emulator without a tree stay as they are.
    fn rooted(&self, path: &str) -> String {
        match self.plan {
            Some(DevicePlan { tree: Some(tree), setup, .. }) if setup.is_cwmp() => tree.rooted(path),
            Some(_) => path.trim().to_owned(),
            None => Tree::default().rooted(path),
        }
    }

    fn values(&self, written: Vec<(String, Node)>) -> Values {
        written.into_iter().map(|(path, value)| (self.rooted(&path), value.inline())).collect()
    }
}

impl<'a> Performer<'a> {
    /// Waits until the case's serial, or one of the pool, is free.
    pub async fn lease_device(&mut self) {
        let own = self.expand("${device_serial}").ok().map(|serial| vec![serial.trim().to_owned()]);
        let serials = match own {
            Some(own) if self.lab.plan.is_some() => own,
            None if self.lab.plan.is_some() && !self.variables.has_value(SERIAL) => lab::pool(&self.targets.acs),
            _ => return,
        };
        let lease = self.engine.settings.locks.lease(&serials).await;
        self.variables.remember(SERIAL, Node::text(&lease.serial));
        self.lab.lease = Some(lease);
    }

    /// Leaves nothing at the ACS for the next case that has this serial.
    pub async fn release_device(&mut self) {
        if let Some(cpe) = self.lab.cpe.take() {
            cpe.stop().await;
        }
        if let Some(mut device) = self.lab.at_acs.take() {
            device.tidy().await;
        }
        self.lab.lease = None;
    }

    pub(super) async fn on_device(&mut self, op: Op, command: &Command, context: &Context<'a>) -> Judgement {
        let seconds = ["wait_seconds", "poll_seconds"].iter().find_map(|key| command.text(key).trim().parse().ok());
        let own = seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs).or(context.timeout);
        let limit = own.unwrap_or(self.session_limit());
        let judged = match op {
            _ if let Some(other) = self.other_device_in(command.data("params")) => Err(Judgement::blocked(format!(
                "This step works only with the case's own device, which is not {other}."
            ))),
            Op::Phase => self.end_phase(command).await,
            Op::EmulatorAction => self.emulator_action(command, limit).await,
            Op::AcsTask => self.acs_task(command, limit).await,
            Op::ParamGpv => {
                self.check_parameter(command, own.unwrap_or(DEFAULT_TIMEOUT), limit.max(LEAST_READING)).await
            }
            Op::SpaTaskVerify => self.check_request(command, limit).await,
            Op::CredLengthVerify => self.check_credentials(command, limit).await,
        };
        judged.unwrap_or_else(|early| early)
    }

    /// The default serial stands for the one that a case takes from the pool.
    fn other_device_in<'p>(&self, params: &'p Node) -> Option<&'p str> {
        let named = params.text_at(SERIAL).or(params.text_at("serial"))?.trim();
        let is_leased = named == DEFAULT_SERIAL && self.lab.plan.is_some_and(|plan| plan.takes_any_serial);
        (!is_leased && self.serial().is_ok_and(|own| own != named)).then_some(named)
    }

    /// The phase's own work was done by the parts before this one.
    async fn end_phase(&mut self, command: &Command) -> Judged {
        if !command.flag(REST) {
            return Err(Judgement::blocked(format!("The case has no phase {} to apply here.", command.target)));
        }
        if let Some(page) = self.page() {
            page.within_fence(page.reload(DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await?;
        }
        Ok(Judgement::passed())
    }

    fn session_limit(&self) -> Duration {
        self.targets.acs.timeout.unwrap_or(USUAL_LIMIT)
    }

    fn serial(&self) -> Judged<String> {
        self.lab.lease.as_ref().map_or_else(|| self.expand("${device_serial}"), |lease| Ok(lease.serial.clone()))
    }

    /// One of the texts under the environment's `acs`.
    fn acs_setting(&self, text: &Option<String>) -> Judged<Option<String>> {
        self.targets.optional(text, &self.engine.settings.secrets).map_err(Judgement::blocked)
    }

    fn acs_url(&self, text: &Option<String>) -> Judged<Option<Url>> {
        self.acs_setting(text)?.map(|url| Ok(super::web_address(&url, None)?)).transpose()
    }
}

fn failed(message: impl Into<String>) -> Judgement {
    Judgement::new(Outcome::Failed, message)
}

fn done(message: impl Into<String>) -> Judged {
    Ok(Judgement::new(Outcome::Passed, message))
}

impl From<device::Error> for Judgement {
    fn from(error: device::Error) -> Self {
        match error {
            device::Error::Unreachable(reason) => Self::blocked(reason),
            other => failed(other.to_string()),
        }
    }
}

/// The case has asked the emulator for what its tree cannot hold, which says nothing about the portal.
impl From<Fault> for Judgement {
    fn from(fault: Fault) -> Self {
        Self::blocked(format!("The device cannot do this: {fault}."))
    }
}
