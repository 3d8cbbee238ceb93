title: The portal shows each ping's latency
emulator_setup:
  ui_preconditions:
    - action: RUN_DIAGNOSTICS
      params: {diagnostic: IPPingDiagnostic, host: 8.8.8.8}
  phases:
    - name: A near host
    - name: A far host
      diag_params: {host: 203.50.2.71}
    - name: A result of the case's own
      preflight:
        - action: RUN_DIAGNOSTICS
          params: {diagnostic: IPPingDiagnostic}
      diag_params: {AverageResponseTime: 77}
steps:
  - call: login
  - click: ${device_serial}
  - expect_text: "Latency: 12 ms"
  - phase: 2
  - expect_text: "Latency: 350 ms"
  - phase: 3
  - expect_text: "Latency: 77 ms"
  # An empty phase runs the case's diagnostics again.
  - phase: 1
  - expect_text: "Latency: 12 ms"
