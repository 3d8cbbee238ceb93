//! A tree and the settings on top of it that together give the device which some facts describe.

use super::facts::{Fact, Level};
use crate::case::{Node, Value};
use crate::device::{Fault, Kind, Parameter, Tree};

const USUAL_NOISE: i64 = -95;
const HOSTS: &str = ".Hosts.Host.";

#[derive(Clone)]
pub struct State {
    /// What the device starts from. It differs from the first tree only by rows and parameters that were lacking.
    pub base: Tree,
    /// The device once the settings have been applied.
    pub device: Tree,
    pub parameters: Node,
    deleted: Vec<Node>,
    limits: Node,
}

impl State {
    pub fn new(tree: Tree) -> Self {
        Self {
            base: tree.clone(),
            device: tree,
            parameters: Node::default(),
            deleted: Vec::new(),
            limits: Node::default(),
        }
    }

    /// The block's keys that it decides. An absent node stands for no key.
    pub fn settings(&self) -> [(&'static str, Node); 3] {
        let deleted = if self.deleted.is_empty() { Node::default() } else { Node::list(self.deleted.clone()) };
        [("parameters", self.parameters.clone()), ("delete_objects", deleted), ("instance_limits", self.limits.clone())]
    }

    /// Tells what it could not make true.
    pub fn learn_all(&mut self, mut facts: Vec<Fact>) -> Vec<String> {
        facts.sort_by_key(Fact::turn);
        facts.iter().filter_map(|fact| self.learn(fact).err()).map(|fault| fault.to_string()).collect()
    }

    pub fn learn(&mut self, fact: &Fact) -> Result<(), Fault> {
        match fact {
            Fact::Rows { endings, count } => self.count(&self.table(endings)?, *count),
            Fact::WifiClients(count) => self.wifi_clients(*count),
            Fact::Present(path) => self.provide(path, ""),
            Fact::Value { path, value } => self.provide(path, value).and_then(|()| self.set(path, value)),
            Fact::Absent(path) => self.delete(path),
            Fact::Radio { level, amount, client } => self.radio(*level, *amount, *client),
            Fact::CpuPercent(percent) => self.set(&self.parameter(".ProcessStatus.CPUUsage")?, &percent.to_string()),
            Fact::FreeMemoryPercent(percent) => {
                let total = self.number(&self.parameter(".MemoryStatus.Total")?).unwrap_or_default();
                self.set(&self.parameter(".MemoryStatus.Free")?, &(total.saturating_mul(*percent) / 100).to_string())
            }
        }
    }

    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Fault> {
        self.device.set(path, value)?;
        self.parameters.set(path, Node::text(value));
        Ok(())
    }

    fn delete(&mut self, path: &str) -> Result<(), Fault> {
        if self.device.contains(path) {
            let path = if self.device.get(path).is_some() { path.to_owned() } else { format!("{path}.") };
            self.device.delete_object(&path)?;
            // Setting a parameter comes after the deletions, and would bring it back.
            if let Value::Map(entries) = &mut self.parameters.value {
                entries.retain(|(known, _)| self.device.contains(known));
            }
            self.deleted.push(Node::text(path));
        }
        Ok(())
    }

    /// Adds a path that the tree lacks, with the rows above it.
    fn provide(&mut self, path: &str, value: &str) -> Result<(), Fault> {
        let is_row = |(_, name): &(usize, &str)| name.parse::<u16>().is_ok_and(|number| number <= 1000);
        let names: Vec<&str> = path.split('.').collect();
        for (at, row) in names.iter().copied().enumerate().filter(is_row) {
            let table = format!("{}.", names[..at].join("."));
            while self.device.is_table(&table) && self.device.rows(&table).pop() < row.parse().ok() {
                self.add_row(&table)?;
            }
        }
        if !self.device.contains(path) {
            let parameter = Parameter { path, kind: Kind::guessed_from(value), value, writable: true };
            self.device.insert(parameter).and_then(|()| self.base.insert(parameter))?;
        }
        Ok(())
    }

    fn add_row(&mut self, table: &str) -> Result<u32, Fault> {
        if self.limits.get(table).is_some() {
            return Err(Fault::new(Fault::INVALID_NAME, format!("the text both limits `{table}` and needs more rows")));
        }
        self.base.add_instance(table).and_then(|_| self.device.add_instance(table))
    }

    fn count(&mut self, table: &str, count: usize) -> Result<(), Fault> {
        let rows = self.device.rows(table).len();
        if rows > count {
            self.device.limit_instances(table, count)?;
            self.limits.set(table, Value::unquoted(&count.to_string()).into());
        }
        (rows..count).try_for_each(|_| self.add_row(table).map(drop))
    }

    /// Each client is a row of an access point and a host.
    fn wifi_clients(&mut self, count: usize) -> Result<(), Fault> {
        let tables: Vec<String> = self.tables(&[".AssociatedDevice."]).filter(|it| !it.contains(".MultiAP.")).collect();
        let (mut left, hosts) = (count, self.table(&[HOSTS])?);
        let present: usize = tables.iter().map(|table| self.device.rows(table).len()).sum();
        if count <= present {
            for table in &tables {
                let kept = self.device.rows(table).len().min(left);
                self.count(table, kept)?;
                left -= kept;
            }
            return self.count(&hosts, count);
        }
        let first = self.table(&[".AssociatedDevice."])?;
        for _ in present..count {
            let client = format!("{first}{}", self.add_row(&first)?);
            let host = format!("{hosts}{}", self.add_row(&hosts)?);
            let address = self.device.get(&format!("{client}.MACAddress")).map(|it| it.value.to_owned());
            for (name, value) in [("AssociatedDevice", Some(client)), ("PhysAddress", address)] {
                let path = format!("{host}.{name}");
                if let Some(value) = value.filter(|_| self.device.contains(&path)) {
                    self.base.set(&path, &value).and_then(|()| self.device.set(&path, &value))?;
                }
            }
        }
        Ok(())
    }

    fn radio(&mut self, level: Level, amount: i64, only: Option<usize>) -> Result<(), Fault> {
        let is_client = |path: &&str| path.contains(".AssociatedDevice.") || path.contains(".STA.");
        let clients =
            self.device.parameters().filter_map(|it| it.path.strip_suffix("SignalStrength")).filter(is_client);
        let chosen = clients.zip(1..).filter(|(_, number)| only.is_none_or(|only| only == *number));
        let clients: Vec<String> = chosen.map(|(client, _)| client.to_owned()).collect();
        if clients.is_empty() {
            return Err(Fault::new(Fault::INVALID_NAME, "the device has no such Wi-Fi client with a signal strength"));
        }
        for client in clients {
            let (signal, noise) = (format!("{client}SignalStrength"), format!("{client}Noise"));
            let floor = self.decibels(&noise).unwrap_or(USUAL_NOISE);
            match level {
                Level::Noise => self.set_decibels(&noise, amount)?,
                Level::Signal => self.set_decibels(&signal, amount)?,
                // With the signal given too, the ratio decides the noise.
                Level::Snr if self.parameters.get(&signal).is_some() && self.parameters.get(&noise).is_none() => {
                    self.set_decibels(&noise, self.decibels(&signal).unwrap_or_default() - amount)?;
                }
                Level::Snr => {
                    self.set_decibels(&signal, floor + amount).and_then(|()| self.set_decibels(&noise, floor))?
                }
            }
        }
        Ok(())
    }

    /// An unsigned level is on the scale of RCPI.
    fn is_rcpi(&self, path: &str) -> bool {
        self.device.get(path).is_some_and(|it| it.kind == Kind::UnsignedInt)
    }

    fn decibels(&self, path: &str) -> Option<i64> {
        self.number(path).map(|number| if self.is_rcpi(path) { number / 2 - 110 } else { number })
    }

    fn set_decibels(&mut self, path: &str, level: i64) -> Result<(), Fault> {
        let number = if self.is_rcpi(path) { (level + 110) * 2 } else { level };
        if self.device.contains(path) { self.set(path, &number.to_string()) } else { Ok(()) }
    }

    fn number(&self, path: &str) -> Option<i64> {
        self.device.get(path)?.value.parse::<i32>().ok().map(i64::from)
    }

    fn tables<'a>(&'a self, endings: &'a [&str]) -> impl Iterator<Item = String> {
        let paths = self.device.under("").map(|it| it.path);
        paths
            .filter(|path| endings.iter().any(|it| path.ends_with(it)) && self.device.is_table(path))
            .map(str::to_owned)
    }

    fn table(&self, endings: &[&str]) -> Result<String, Fault> {
        self.tables(endings).next().ok_or_else(|| lacking(endings[0]))
    }

    fn parameter(&self, ending: &str) -> Result<String, Fault> {
        let found = self.device.under("").find(|it| it.path.ends_with(ending));
        found.map(|it| it.path.to_owned()).ok_or_else(|| lacking(ending))
    }
}

fn lacking(ending: &str) -> Fault {
    Fault::new(Fault::INVALID_NAME, format!("the tree has no `{}`", ending.trim_matches('.')))
}
