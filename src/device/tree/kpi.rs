//! What a case's `kpi_type` needs of a tree.

use super::Tree;

/// The words of a type's name, its template, and the paths that it is computed from. The first that fits counts.
const KPI_TYPES: [(&str, usize, &[&str]); 12] = [
    ("multiap", 3, &["WiFi.MultiAP.APDevice.*.BackhaulSignalStrength"]),
    ("mesh dataelements backhaul", 2, &["WiFi.DataElements.Network.Device.*.ID | WiFi.MultiAP.APDevice.*.MACAddress"]),
    ("cellular lte rsrp rsrq", 1, &["Cellular.Interface.*.RSSI", "Cellular.Interface.*.RSRP"]),
    ("optical fiber gpon", 0, &["Optical.Interface.*.OpticalSignalLevel"]),
    ("cpu", 0, &["DeviceInfo.ProcessStatus.CPUUsage"]),
    ("mem memory ram", 0, &["DeviceInfo.MemoryStatus.Total", "DeviceInfo.MemoryStatus.Free"]),
    ("interference", 0, &["WiFi.NeighboringWiFiDiagnostic.DiagnosticsState"]),
    (
        "snr",
        0,
        &["WiFi.AccessPoint.*.AssociatedDevice.*.SignalStrength", "WiFi.AccessPoint.*.AssociatedDevice.*.Noise"],
    ),
    ("wifi rssi", 0, &["WiFi.AccessPoint.*.AssociatedDevice.*.SignalStrength | LANDevice.*.WLANConfiguration.*.SSID"]),
    ("lan ethernet", 0, &["Ethernet.Interface.*.Status | LANDevice.*.LANEthernetInterfaceConfig.*.Status"]),
    ("ping ipping latency", 0, &["IP.Diagnostics.IPPing.AverageResponseTime | IPPingDiagnostics.AverageResponseTime"]),
    ("speed download upload", 0, &["IP.Diagnostics.DownloadDiagnostics.EOMTime | DownloadDiagnostics.EOMTime"]),
];

fn known(kpi_type: &str) -> Option<(usize, &'static [&'static str])> {
    let name = kpi_type.to_lowercase().replace("wi-fi", "wifi").replace("multi-ap", "multiap");
    let has = |word: &str| name.split(|c: char| !c.is_alphanumeric()).any(|own| own == word);
    KPI_TYPES.iter().find(|(words, ..)| words.split(' ').any(has)).map(|(_, template, paths)| (*template, *paths))
}

impl Tree {
    /// The template for a case that names no tree.
    pub fn template_for(kpi_type: &str) -> &'static str {
        Self::TEMPLATES[known(kpi_type).map_or(0, |(template, _)| template)]
    }

    /// The paths that a KPI needs and the tree lacks. `own` replaces the built-in list. A path may leave out the
    /// root, have `*` for any row, and give alternatives between `|`.
    pub fn lacks_for(&self, kpi_type: &str, own: Option<&[String]>) -> Vec<String> {
        let built_in = || known(kpi_type).map_or(&[][..], |(_, paths)| paths).to_vec();
        let needed = own.map_or_else(built_in, |paths| paths.iter().map(String::as_str).collect());
        let choices = needed.into_iter().map(|it| it.split('|').map(|path| self.rooted(path)).collect::<Vec<_>>());
        choices.filter(|paths| !paths.iter().any(|path| self.contains(path))).map(|it| it.join("` or `")).collect()
    }

    /// With this tree's root before it, unless it has one.
    pub fn rooted(&self, path: &str) -> String {
        format!("{}{}", if Self::is_rooted(path.trim()) { "" } else { self.root() }, path.trim())
    }
}
