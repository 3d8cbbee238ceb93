//! The six diagnostics. None of them sends a packet: their results are made up, or are those that the case sets.

use std::collections::HashMap;

use chrono::{TimeDelta, Utc};

use super::tree::{Kind, Parameter, Tree};
use super::{Fault, soap};
use crate::case::Diagnostic;

/// A ping to this host is slow.
const SLOW_HOST: &str = "203.50.2.71";
const TEST_BYTES: u32 = 10_000_000;
const MOST_ROWS: usize = 1000;
/// Not a parameter: it sets the times of a download or an upload.
const SPEED: &str = "mbps";

/// Names below a diagnostic's object, with their values.
pub type Values = Vec<(String, String)>;

#[derive(Default)]
pub struct Results {
    /// Set as parameters. They hold for every later run.
    pinned: HashMap<Diagnostic, Values>,
    /// Given with the last request for a run.
    given: HashMap<Diagnostic, Values>,
}

/// Where TR-181 has it, and then TR-098.
fn places(diagnostic: Diagnostic) -> [&'static str; 2] {
    match diagnostic {
        Diagnostic::Ping => ["IP.Diagnostics.IPPing.", "IPPingDiagnostics."],
        Diagnostic::Download => ["IP.Diagnostics.DownloadDiagnostics.", "DownloadDiagnostics."],
        Diagnostic::Upload => ["IP.Diagnostics.UploadDiagnostics.", "UploadDiagnostics."],
        Diagnostic::NsLookup => ["DNS.Diagnostics.NSLookupDiagnostics.", "NSLookupDiagnostics."],
        Diagnostic::TraceRoute => ["IP.Diagnostics.TraceRoute.", "TraceRouteDiagnostics."],
        Diagnostic::NeighboringWiFi => ["WiFi.NeighboringWiFiDiagnostic."; 2],
    }
}

impl Tree {
    /// The diagnostic's object.
    pub fn diagnostic(&self, diagnostic: Diagnostic) -> Result<String, Fault> {
        let paths = places(diagnostic).map(|place| format!("{}{place}", self.root()));
        let found = paths.iter().find(|path| self.contains(&format!("{path}DiagnosticsState")));
        found.cloned().ok_or_else(|| Fault::lacking(&format!("{}DiagnosticsState", paths[0])))
    }

    /// The diagnostic that a path belongs to, and the path's name within it.
    pub(super) fn diagnostic_at<'a>(&self, path: &'a str) -> Option<(Diagnostic, &'a str)> {
        let below = path.strip_prefix(self.root())?;
        Diagnostic::ALL
            .iter()
            .find_map(|it| Some((*it, places(*it).iter().find_map(|place| below.strip_prefix(place))?)))
    }

    /// What to set in order to start a diagnostic, in that order.
    pub fn diagnostic_request(&self, diagnostic: Diagnostic, target: Option<&str>) -> Result<Values, Fault> {
        let object = self.diagnostic(diagnostic)?;
        let (name, usual) = match diagnostic {
            Diagnostic::Ping | Diagnostic::TraceRoute => ("Host", "example.com"),
            Diagnostic::NsLookup => ("HostName", "example.com"),
            Diagnostic::Download => ("DownloadURL", "http://example.com/download"),
            Diagnostic::Upload => ("UploadURL", "http://example.com/upload"),
            Diagnostic::NeighboringWiFi => ("", ""),
        };
        let input = self.get(&format!("{object}{name}")).filter(|it| !it.is_object());
        let input = input.filter(|it| target.is_some() || it.value.is_empty());
        let input = input.map(|it| (it.path.to_owned(), target.unwrap_or(usual).to_owned()));
        Ok(input.into_iter().chain([(format!("{object}DiagnosticsState"), "Requested".to_owned())]).collect())
    }
}

impl Results {
    pub fn pin(&mut self, tree: &Tree, path: &str, value: &str) {
        // A request for a run takes back nothing that was set for it.
        let Some((diagnostic, name)) = tree.diagnostic_at(path).filter(|_| value != "Requested") else { return };
        let is_error = name == "DiagnosticsState" && value.starts_with("Error");
        let pinned = self.pinned.entry(diagnostic).or_default();
        pinned.retain(|(earlier, _)| earlier != name);
        if is_error || tree.get(path).is_some_and(|it| !it.writable) {
            pinned.push((name.to_owned(), value.to_owned()));
        }
    }

    /// Refuses results that the tree could not hold.
    pub fn give(&mut self, tree: &Tree, diagnostic: Diagnostic, mut values: Values) -> Result<(), Fault> {
        let object = tree.diagnostic(diagnostic)?;
        values.iter_mut().for_each(|(name, _)| *name = name.trim_start_matches(&object).to_owned());
        complete(&mut tree.clone(), diagnostic, &values)?;
        self.given.insert(diagnostic, values);
        Ok(())
    }

    /// A later value replaces an earlier one.
    fn set_for(&self, diagnostic: Diagnostic) -> impl DoubleEndedIterator<Item = &(String, String)> {
        [&self.pinned, &self.given].into_iter().filter_map(move |it| it.get(&diagnostic)).flatten()
    }

    pub fn intended_end(&self, diagnostic: Diagnostic) -> &str {
        self.set_for(diagnostic).rfind(|(name, _)| name == "DiagnosticsState").map_or("Complete", |(_, state)| state)
    }

    pub fn complete(&self, tree: &mut Tree, diagnostic: Diagnostic) {
        if complete(tree, diagnostic, &self.set_for(diagnostic).cloned().collect()).is_err() {
            let _ = tree.diagnostic(diagnostic).map(|it| tree.set(&format!("{it}DiagnosticsState"), "Error_Internal"));
        }
    }
}

fn complete(tree: &mut Tree, diagnostic: Diagnostic, set: &Values) -> Result<(), Fault> {
    let object = tree.diagnostic(diagnostic)?;
    let current = |name: &str| {
        let own = set.iter().rev().find(|(set, _)| set == name).map(|(_, value)| value.clone());
        own.or_else(|| tree.get(&format!("{object}{name}")).map(|it| it.value.to_owned())).unwrap_or_default()
    };
    let (usual, table) = made_up(diagnostic, &current)?;
    let rows = table.map(|(name, usual)| {
        let count = set.iter().rev().find(|(set, _)| *set == format!("{name}NumberOfEntries"));
        let named = set.iter().filter_map(|(set, _)| set.strip_prefix(name)?.split('.').nth(1)?.parse().ok()).max();
        let count = count.and_then(|(_, count)| count.trim().parse().ok()).or(named).unwrap_or(usual);
        let rows: Vec<_> = (1..=count.min(MOST_ROWS)).map(|number| row(diagnostic, number, &current)).collect();
        (format!("{object}{name}."), rows)
    });
    for (name, value) in usual.into_iter().chain([("DiagnosticsState", "Complete".to_owned())]) {
        let _ = tree.set(&format!("{object}{name}"), &value);
    }
    if let Some((table, rows)) = rows {
        let _ = tree.limit_instances(&table, 0);
        let is_tr098 = diagnostic == Diagnostic::TraceRoute && !table.contains(".IP.");
        for (cells, number) in rows.iter().zip(1..) {
            let row = format!("{table}{number}.");
            tree.insert(Parameter { path: &row, kind: Kind::String, value: "", writable: false })?;
            for (name, kind, value) in cells {
                let path = &format!("{row}{}{name}", if is_tr098 { "Hop" } else { "" });
                tree.insert(Parameter { path, kind: *kind, value, writable: false })?;
            }
        }
        tree.recount(&table);
    }
    set.iter()
        .filter(|(name, _)| name != SPEED)
        .try_for_each(|(name, value)| tree.set(&format!("{object}{name}"), value))
}

/// The results, and the diagnostic's table with its usual number of rows.
type MadeUp = (Vec<(&'static str, String)>, Option<(&'static str, usize)>);

fn made_up(diagnostic: Diagnostic, current: &dyn Fn(&str) -> String) -> Result<MadeUp, Fault> {
    let number = |name: &str, usual: u32| current(name).trim().parse().ok().filter(|it| *it > 0).unwrap_or(usual);
    let numbers =
        |all: &[(&'static str, u32)]| all.iter().map(|(name, it)| (*name, it.to_string())).collect::<Vec<_>>();
    let delay = if current("Host").trim() == SLOW_HOST { 350 } else { 12 };
    Ok(match diagnostic {
        Diagnostic::Ping => {
            let times = [
                ("MinimumResponseTime", delay - 2),
                ("AverageResponseTime", delay),
                ("MaximumResponseTime", delay + 3),
            ];
            let counts = [("SuccessCount", number("NumberOfRepetitions", 4)), ("FailureCount", 0)];
            ([numbers(&times), numbers(&counts)].concat(), None)
        }
        Diagnostic::Download | Diagnostic::Upload => {
            let written = Some(current(SPEED)).filter(|it| !it.is_empty()).unwrap_or_else(|| "100".into());
            let speed = written.trim().parse::<f64>().ok().filter(|it| (0.001..=1e5).contains(it));
            let speed = speed.ok_or_else(|| Fault::new(Fault::INVALID_VALUE, "`mbps` is not from 0.001 to 100000"))?;
            let (bytes, names) = match diagnostic {
                Diagnostic::Download => (TEST_BYTES, ["TestBytesReceived", "TotalBytesReceived"]),
                _ => (number("TestFileLength", TEST_BYTES), ["TestBytesSent", "TotalBytesSent"]),
            };
            let end = Utc::now();
            let start = end - TimeDelta::microseconds((f64::from(bytes) * 8.0 / speed) as i64);
            let before = |name, milliseconds| (name, soap::time(start - TimeDelta::milliseconds(milliseconds)));
            let times = [
                before("TCPOpenRequestTime", 24),
                before("TCPOpenResponseTime", 12),
                before("ROMTime", 12),
                before("BOMTime", 0),
                ("EOMTime", soap::time(end)),
            ];
            ([numbers(&names.map(|name| (name, bytes))), times.into()].concat(), None)
        }
        Diagnostic::NsLookup => {
            let count = number("NumberOfRepetitions", 1);
            (numbers(&[("SuccessCount", count)]), Some(("Result", count as usize)))
        }
        Diagnostic::TraceRoute => (numbers(&[("ResponseTime", delay)]), Some(("RouteHops", 3))),
        Diagnostic::NeighboringWiFi => (Vec::new(), Some(("Result", 3))),
    })
}

fn row(diagnostic: Diagnostic, number: usize, current: &dyn Fn(&str) -> String) -> Vec<(&'static str, Kind, String)> {
    let text = |name, value: &str| (name, Kind::String, value.to_owned());
    match diagnostic {
        Diagnostic::NsLookup => vec![
            text("Status", "Success"),
            text("AnswerType", "NonAuthoritative"),
            text("HostNameReturned", &current("HostName")),
            text("IPAddresses", "192.0.2.10"),
            text("DNSServerIP", "198.51.100.53"),
            ("ResponseTime", Kind::UnsignedInt, "14".into()),
        ],
        Diagnostic::TraceRoute => vec![
            text("Host", &format!("hop{number}.example.net")),
            text("HostAddress", &format!("198.51.100.{}", number % 255)),
            ("ErrorCode", Kind::UnsignedInt, "0".into()),
            text("RTTimes", &format!("{0},{0},{0}", number * 4)),
        ],
        _ => vec![
            text("Radio", "Device.WiFi.Radio.1"),
            text("SSID", &format!("Neighbour-{number}")),
            text("BSSID", &format!("02:CB:00:09:{:02X}:{:02X}", number / 256, number % 256)),
            text("Mode", "Infrastructure"),
            ("Channel", Kind::UnsignedInt, [11, 1, 6][number % 3].to_string()),
            ("SignalStrength", Kind::Int, [-88, -72, -80][number % 3].to_string()),
            ("Noise", Kind::Int, "-95".into()),
            text("SecurityModeEnabled", "WPA2"),
            text("OperatingFrequencyBand", "2.4GHz"),
            text("OperatingStandards", "g,n"),
            text("OperatingChannelBandwidth", "20MHz"),
        ],
    }
}
