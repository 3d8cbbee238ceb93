title: Run the device's monitoring tasks now
verifies: true
parameters:
  - {name: device, default: "${device_serial}", help: The device's serial}
steps:
  - call: run_task
    with: {list: "${settings.api_monitoring_runs}", task: {"${settings.fields.device}": "${device}"}}
