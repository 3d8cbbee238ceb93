title: Another name for run_interference_diagnostics
verifies: true
parameters:
  - {name: results, default: {}, help: What the device reports}
steps:
  - call: run_interference_diagnostics
    with: {results: "${results}"}
