title: Run a diagnostic on the emulated device
verifies: true
parameters:
  - name: diagnostic
    default: IPPingDiagnostic
    help: IPPingDiagnostic, DownloadDiagnostic, UploadDiagnostic, NSLookupDiagnostic, TraceRouteDiagnostic or NeighboringWiFiDiagnostic
  - {name: host, default: "", help: "The host or URL to test. A ping to 203.50.2.71 is slow"}
  - {name: results, default: {}, help: "What the device reports, such as AverageResponseTime: 80"}
steps:
  - emulator_action: run_diagnostic
    params: {diagnostic: "${diagnostic}", host: "${host}", results: "${results}"}
