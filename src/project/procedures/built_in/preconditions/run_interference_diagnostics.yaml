title: Scan for neighbouring Wi-Fi networks
verifies: true
parameters:
  - {name: results, default: {}, help: "What the device reports, such as ResultNumberOfEntries: 8 or Result.1.Channel: 6"}
steps:
  - call: run_diagnostics
    with: {diagnostic: NeighboringWiFiDiagnostic, results: "${results}"}
  - call: portal_request
    with:
      method: POST
      path: ${settings.api_interference_seed}
      body: {"${settings.fields.device}": "${device_serial}"}
    if: ${settings.api_interference_seed}
