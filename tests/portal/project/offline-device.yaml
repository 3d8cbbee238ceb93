title: Each precondition that needs the device fails if the device does not do its part
steps:
  - {call: ensure_param_present, with: {path: Device.WiFi.SSID.99.SSID}, continue_on_error: true}
  - {call: ensure_param_absent, with: {path: Device.WiFi.SSID.1.SSID}, continue_on_error: true}
  - emulator_action: go_offline
  - {call: verify_device_online, timeout: 300ms, continue_on_error: true}
  - {call: acs_task, with: {acs_action: reboot, wait_seconds: 1}, continue_on_error: true}
  - {call: run_diagnostics, with: {diagnostic: IPPingDiagnostic}, timeout: 300ms, continue_on_error: true}
  - {call: run_upload_diagnostic, timeout: 300ms, continue_on_error: true}
  - {call: run_interference_diagnostics, timeout: 300ms, continue_on_error: true}
  - {call: run_neighboring_wifi_diagnostics, timeout: 300ms, continue_on_error: true}
