title: The ACS carries out each kind of task
emulator_setup:
  ui_preconditions:
    - action: ACS_TASK
      params:
        acs_action: spv
        params: {Device.WiFi.Radio.1.Channel: 11}
    - action: ENSURE_PARAM_PRESENT
      params: {path: Device.WiFi.Radio.4.Channel}
    - action: RUN_UPLOAD_DIAGNOSTIC
      params: {mbps: 25}
    - action: RUN_NEIGHBORING_WIFI_DIAGNOSTICS
      params: {ResultNumberOfEntries: 5, Result.5.SSID: Next door}
steps:
  - type: acs_task
    acs_action: spv
    params: {Device.WiFi.SSID.1.SSID: Garden, Device.WiFi.SSID.2.Enable: 0}
    verify_tasks_created: true
  - type: acs_task
    acs_action: gpv_direct
    params:
      Device.WiFi.SSID.1.SSID: Garden
      Device.WiFi.SSID.2.Enable: false
      Device.WiFi.Radio.1.Channel: {at_least: 11}
      Device.WiFi.NeighboringWiFiDiagnostic.Result.5.SSID: Next door
      Device.IP.Diagnostics.UploadDiagnostics.DiagnosticsState: Complete
  - acs_task: add_object
    params: {path: Device.NAT.PortMapping., ExternalPort: 8443}
    remember: {row: path}
  - param_gpv: ${row}ExternalPort
    value: 8443
  - acs_task: delete_object
    params: {path: "${row}"}
  - param_gpv: ${row}ExternalPort
    exists: false
  - acs_task: reboot
  - param_gpv: Device.DeviceInfo.UpTime
    value: 0
  - acs_task: factory_reset
  - param_gpv: Device.WiFi.SSID.1.SSID
    value: Home
