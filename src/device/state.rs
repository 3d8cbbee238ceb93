//! All that a device knows: its tree, what it has yet to tell the ACS, and what it has been asked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Datelike, Utc};

use super::diagnostics::Results;
use super::transfer::{Completion, Transfer};
use super::{Error, Fault, Kind, Login, Parameter, Settings, Tree, soap};
use crate::case::Diagnostic;

pub const BOOTSTRAP: &str = "0 BOOTSTRAP";
pub const BOOT: &str = "1 BOOT";
pub const PERIODIC: &str = "2 PERIODIC";
pub const VALUE_CHANGE: &str = "4 VALUE CHANGE";
pub const CONNECTION_REQUEST: &str = "6 CONNECTION REQUEST";
pub const TRANSFER_COMPLETE: &str = "7 TRANSFER COMPLETE";
pub const DIAGNOSTICS_COMPLETE: &str = "8 DIAGNOSTICS COMPLETE";

/// Every Inform carries those of these that the tree has.
const ALWAYS_TOLD: [&str; 9] = [
    "RootDataModelVersion",
    "DeviceSummary",
    "DeviceInfo.SpecVersion",
    "DeviceInfo.HardwareVersion",
    "DeviceInfo.SoftwareVersion",
    "DeviceInfo.ProvisioningCode",
    "ManagementServer.ParameterKey",
    "ManagementServer.ConnectionRequestURL",
    "ManagementServer.AliasBasedAddressing",
];

/// An event's code from its number, its name or both. A method's and a vendor's stay as they are.
pub fn event_named(name: &str) -> Option<String> {
    let others = ["3 SCHEDULED", "5 KICKED", TRANSFER_COMPLETE, "9 REQUEST DOWNLOAD", "13 WAKEUP", "14 HEARTBEAT"];
    let mut all =
        [BOOTSTRAP, BOOT, PERIODIC, VALUE_CHANGE, CONNECTION_REQUEST, DIAGNOSTICS_COMPLETE].into_iter().chain(others);
    let written = name.trim().to_uppercase().replace('_', " ");
    let standard =
        all.find(|code| *code == written || code.split_once(' ').is_some_and(|(a, b)| a == written || b == written));
    let is_own = (name.starts_with("M ") || name.starts_with("X ")) && !name.contains(char::is_control);
    standard.or(is_own.then_some(name)).map(str::to_owned)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub code: String,
    pub command_key: String,
}

/// What the ACS has asked of the device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub method: String,
    /// The paths that it names, each with the value or attributes that it sets.
    pub arguments: Vec<(String, String)>,
    pub fault: Option<Fault>,
}

#[derive(Debug, Clone)]
pub struct Attributes {
    /// 0 is off, 1 passive and 2 active.
    pub notification: u8,
    pub access_list: Vec<String>,
}

/// What has to wait for the end of the session.
pub enum Deferred {
    Reboot(Option<String>),
    FactoryReset,
    Diagnose(Diagnostic),
    Transfer(Transfer),
    Inform(Duration, String),
}

pub struct State {
    pub settings: Arc<Settings>,
    pub tree: Tree,
    pub connection_request_url: String,
    pub attributes: BTreeMap<String, Attributes>,
    /// What the device itself has changed, and not yet told.
    pub changed: BTreeSet<String>,
    /// The next Inform tells all changes, whatever the ACS has subscribed to.
    pub tells_all: bool,
    pub events: Vec<Event>,
    pub deferred: Vec<Deferred>,
    pub completions: Vec<Completion>,
    pub results: Results,
    pub requests: Vec<Request>,
    pub booted: DateTime<Utc>,
    pub is_online: bool,
    pub is_due: bool,
    pub is_in_session: bool,
    /// How many sessions in a row have failed, and why the last did.
    pub retries: u32,
    pub error: Option<Error>,
}

impl State {
    pub fn new(settings: Arc<Settings>, connection_request_url: String) -> Self {
        let mut state = Self {
            settings,
            tree: Tree::default(),
            connection_request_url,
            attributes: BTreeMap::new(),
            changed: BTreeSet::new(),
            tells_all: false,
            events: Vec::new(),
            deferred: Vec::new(),
            completions: Vec::new(),
            results: Results::default(),
            requests: Vec::new(),
            booted: Utc::now(),
            is_online: true,
            is_due: false,
            is_in_session: false,
            retries: 0,
            error: None,
        };
        state.factory_reset();
        state
    }

    pub fn factory_reset(&mut self) {
        let settings = self.settings.clone();
        self.tree = Tree::clone(&settings.tree);
        (self.attributes, self.changed, self.events, self.completions, self.results) = Default::default();
        let url = self.connection_request_url.clone();
        self.store("DeviceInfo.SerialNumber", &settings.serial, false);
        self.store("ManagementServer.ConnectionRequestURL", &url, false);
        self.store("ManagementServer.ParameterKey", "", false);
        self.store("ManagementServer.URL", settings.acs.as_str(), true);
        self.set_login("", &settings.login.clone().unwrap_or_else(|| self.login("")));
        let kind = "ConnectionRequest";
        self.set_login(kind, &settings.connection_request_login.clone().unwrap_or_else(|| self.login(kind)));
        if !settings.informs_periodically {
            let _ = self.tree.set(&self.path("ManagementServer.PeriodicInformEnable"), "false");
        }
        self.raise(BOOTSTRAP, "");
        self.raise(BOOT, "");
    }

    pub fn reboot(&mut self, command_key: Option<&str>) {
        self.booted = Utc::now();
        let _ = self.tree.set(&self.path("DeviceInfo.UpTime"), "0");
        self.raise(BOOT, "");
        command_key.into_iter().for_each(|key| self.raise("M Reboot", key));
    }

    pub fn raise(&mut self, code: &str, command_key: &str) {
        let event = Event { code: code.to_owned(), command_key: command_key.to_owned() };
        if !self.events.contains(&event) {
            self.events.push(event);
        }
        self.is_due = true;
    }

    /// `below` is a path without the root.
    pub fn path(&self, below: &str) -> String {
        format!("{}{below}", self.tree.root())
    }

    pub fn value(&self, below: &str) -> &str {
        self.tree.get(&self.path(below)).map_or("", |it| it.value)
    }

    /// For what every device has, though its file may not.
    pub fn store(&mut self, below: &str, value: &str, writable: bool) {
        let _ = self.tree.insert(Parameter { path: &self.path(below), kind: Kind::String, value, writable });
    }

    /// `kind` is empty for the login at the ACS, or `ConnectionRequest`.
    pub fn login(&self, kind: &str) -> Login {
        let [username, password] =
            ["Username", "Password"].map(|name| self.value(&format!("ManagementServer.{kind}{name}")).to_owned());
        Login { username, password }
    }

    pub fn set_login(&mut self, kind: &str, Login { username, password }: &Login) {
        self.store(&format!("ManagementServer.{kind}Username"), username, true);
        self.store(&format!("ManagementServer.{kind}Password"), password, true);
    }

    pub fn attributes_of(&self, path: &str) -> Attributes {
        let usual = || Attributes { notification: 0, access_list: vec!["Subscriber".into()] };
        self.attributes.get(path).cloned().unwrap_or_else(usual)
    }

    /// A change that does not come from the ACS.
    pub fn change(&mut self, path: &str, value: &str) -> Result<(), Fault> {
        let before = self.tree.get(path).map(|it| it.value.to_owned());
        self.tree.set(path, value)?;
        self.results.pin(&self.tree, path, value);
        self.start_diagnostic_at(path);
        if self.tree.get(path).map(|it| it.value) != before.as_deref() {
            self.changed.insert(path.to_owned());
            if self.attributes_of(path).notification == 2 {
                self.raise(VALUE_CHANGE, "");
            }
        }
        Ok(())
    }

    pub fn start_diagnostic_at(&mut self, path: &str) {
        let is_requested = self.tree.get(path).is_some_and(|it| it.value == "Requested");
        if let Some((diagnostic, "DiagnosticsState")) = self.tree.diagnostic_at(path).filter(|_| is_requested) {
            self.deferred.push(Deferred::Diagnose(diagnostic));
        }
    }

    /// The device's OUI, product class and serial.
    pub fn identity(&self) -> [&str; 3] {
        let oui = Some(self.value("DeviceInfo.ManufacturerOUI")).filter(|it| !it.is_empty());
        [oui.unwrap_or("02CB00"), self.value("DeviceInfo.ProductClass"), &self.settings.serial]
    }

    /// The Inform's body, and what it tells. That is put back if the ACS does not take it.
    pub fn take_inform(&mut self) -> (String, Vec<Event>, BTreeSet<String>) {
        let tells_all = std::mem::take(&mut self.tells_all);
        let (told, kept) = std::mem::take(&mut self.changed)
            .into_iter()
            .partition::<BTreeSet<_>, _>(|path| tells_all || self.attributes_of(path).notification > 0);
        self.changed = kept;
        if !told.is_empty() {
            self.raise(VALUE_CHANGE, "");
        }
        for (method, key) in self.completions.iter().map(Completion::event).collect::<Vec<_>>() {
            self.raise(TRANSFER_COMPLETE, "");
            self.raise(method, &key);
        }
        let events = std::mem::take(&mut self.events);
        self.is_due = false;

        let address = self.tree.under(&self.path("WANDevice.")).find(|it| it.path.ends_with(".ExternalIPAddress"));
        let mut paths: BTreeSet<String> = ALWAYS_TOLD.iter().map(|below| self.path(below)).collect();
        paths.extend(address.map(|it| it.path.to_owned()).into_iter().chain(told.iter().cloned()));
        let [oui, class, serial] = self.identity();
        let maker = Some(self.value("DeviceInfo.Manufacturer")).filter(|it| !it.is_empty()).unwrap_or("Casebook");
        let identity = [("Manufacturer", maker), ("OUI", oui), ("ProductClass", class), ("SerialNumber", serial)];
        let event = |it: &Event| soap::elements(&[("EventCode", &it.code), ("CommandKey", &it.command_key)]);
        let (now, retries) = (soap::time(Utc::now()), self.retries.to_string());
        let parts = [
            soap::around("DeviceId", &soap::elements(&identity)),
            soap::array("Event", "cwmp:EventStruct", events.iter().map(event)),
            soap::elements(&[("MaxEnvelopes", "1"), ("CurrentTime", &now), ("RetryCount", &retries)]),
            soap::values(paths.iter().filter_map(|path| self.tree.get(path))),
        ];
        (soap::around("cwmp:Inform", &parts.concat()), events, told)
    }

    pub fn put_back(&mut self, mut events: Vec<Event>, told: BTreeSet<String>) {
        events.retain(|event| event.code != CONNECTION_REQUEST && !self.events.contains(event));
        self.events.splice(..0, events);
        self.tells_all |= !told.is_empty();
        self.changed.extend(told);
    }

    pub fn until_periodic(&self) -> Option<Duration> {
        let is_enabled = Kind::Boolean.same(self.value("ManagementServer.PeriodicInformEnable"), "true");
        let seconds = self.value("ManagementServer.PeriodicInformInterval").trim().parse::<u32>().ok();
        let seconds = seconds.filter(|it| *it > 0 && is_enabled && self.settings.informs_periodically)?;
        let phase = self.value("ManagementServer.PeriodicInformTime").parse::<DateTime<Utc>>().ok();
        let since = (Utc::now() - phase.filter(|time| time.year() > 1).unwrap_or(self.booted)).num_milliseconds();
        let period = i64::from(seconds) * 1000;
        Some(Duration::from_millis((period - since.rem_euclid(period) + 1).unsigned_abs()))
    }

    /// TR-069's session retry policy: a random time in a range that grows with each of the first ten retries.
    pub fn until_retry(&self) -> Option<Duration> {
        let number = |name: &str| self.value(&format!("ManagementServer.{name}")).parse::<u16>().ok().map(f64::from);
        let least = number("CWMPRetryMinimumWaitInterval").unwrap_or(5.0).max(1.0);
        let growth = (number("CWMPRetryIntervalMultiplier").unwrap_or(2000.0) / 1000.0).max(1.0);
        let earlier = self.retries.min(10).checked_sub(1).filter(|_| !self.events.is_empty())?;
        Some(Duration::from_secs_f64((least * growth.powf(f64::from(earlier) + rand::random::<f64>())).min(86_400.0)))
    }
}
