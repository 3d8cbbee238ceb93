title: The portal grades a client's signal
kpi_type: wifi_snr
emulator_setup:
  device_serial: test-runner-001
  tree_file: 181.xml
  delete_objects: [Device.WiFi.AccessPoint.1.AssociatedDevice.1.OperatingStandard]
  instance_limits:
    Device.Ethernet.Interface.: 2
  wifi_client_limit: 2
  parameters:
    Device.WiFi.SSID.1.SSID: Attic & <Cellar>
    Device.WiFi.AccessPoint.1.AssociatedDevice.1.Noise: "-90"
  ui_preconditions:
    - action: VERIFY_DEVICE_ONLINE
    - action: ENSURE_PARAM_ABSENT
      params: {path: Device.Ethernet.Interface.3.}
  phases:
    - name: Near the router
      parameters:
        Device.WiFi.AccessPoint.1.AssociatedDevice.1.SignalStrength: "-50"
    - name: Far from it
      parameters:
        Device.WiFi.AccessPoint.1.AssociatedDevice.1.SignalStrength: "-80"
    - name: The noise drops, and a host joins
      parameters:
        Device.WiFi.AccessPoint.1.AssociatedDevice.1.Noise: "-110"
        Device.Hosts.Host.3.HostName: printer
steps:
  - type: nav
    nav_action: login
  - type: nav
    nav_action: click_device
  - expect_text: "Network: Attic & <Cellar>"
  - expect_text: "Signal: Good (40 dB)"
  - expect_text: "Hosts: 2"
  - type: phase
    phase_index: 2
    expected: '"Signal: Poor (10 dB)" is shown'
  - phase: 3
  - expect_text: "Signal: Good (30 dB)"
  - expect_text: "Hosts: 3"
