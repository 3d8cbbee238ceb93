title: Measure the emulated device's upload speed
verifies: true
parameters:
  - {name: host, default: "", help: The URL that the device is told to upload to}
  - {name: results, default: {}, help: "What the device reports, such as mbps: 25"}
steps:
  - call: run_diagnostics
    with: {diagnostic: UploadDiagnostic, host: "${host}", results: "${results}"}
