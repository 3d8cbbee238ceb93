title: Wait until the ACS can reach the device
verifies: true
steps:
  - param_gpv: DeviceInfo.SoftwareVersion
    from: acs
