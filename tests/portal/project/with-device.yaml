title: A domain's user sees the device that joins the domain, and its values as they change
emulator_setup:
  device_serial: lab-01
  parameters:
    Device.WiFi.SSID.1.SSID: Attic
  ui_preconditions:
    - action: VERIFY_DEVICE_ONLINE
    - action: ENSURE_PARAM_PRESENT
      params: {path: Device.WiFi.SSID.1.SSID}
    - action: ENSURE_PARAM_ABSENT
      params: {path: Device.WiFi.SSID.99.}
    - action: noop
    - action: CREATE_DOMAIN
      params: {name: Coast, portal: management}
    - action: MOVE_DEVICE_TO_DOMAIN
    - action: CREATE_MONITORING
    - action: CREATE_DOMAIN_USER
      params: {login: coast-user}
    - action: ACS_TASK
      params: {acs_action: spv, params: {Device.WiFi.Radio.1.Channel: "11"}}
    - action: RUN_DIAGNOSTICS
      params: {diagnostic: IPPingDiagnostic, host: gateway.invalid}
    - action: RUN_UPLOAD_DIAGNOSTIC
    - action: RUN_INTERFERENCE_DIAGNOSTICS
    - action: RUN_NEIGHBORING_WIFI_DIAGNOSTICS
  phases:
    - name: As it starts
    - name: Renamed, on a slower plan
      preflight:
        - action: SET_TARIFF_DYNAMIC
          params: {download: 10}
      parameters:
        Device.WiFi.SSID.1.SSID: Cellar
steps:
  - expect_text: Signed in as coast-user
  - {type: nav, nav_action: sidebar, nav_target: Monitoring}
  - {type: nav, nav_action: seeded_row_present, nav_target: "${seeded_monitoring}"}
  - {type: nav, nav_action: sidebar, nav_target: Devices}
  - {type: nav, nav_action: list_row_domain_verify}
  - {type: nav, nav_action: click_device}
  - {expect_cell: Value, in: Device.WiFi.SSID.1.SSID, value: Attic}
  - {type: phase, phase_index: 2}
  - {expect_cell: Value, in: Device.WiFi.SSID.1.SSID, value: Cellar}
  - {expect_cell: Value, in: Device.WiFi.Radio.1.Channel, value: 11}
