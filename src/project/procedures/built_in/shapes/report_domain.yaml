title: Have the emulated device name its domain to the ACS, and wait until the portal has moved it
verifies: true
parameters: [device, domain]
steps:
  # As a remembered value, it is not looked for in the tree of a case whose environment has no such setting.
  - {set: path, value: "${settings.domain_parameter}"}
  - emulator_action: set_parameters_batch
    params: {"${path}": "${domain}"}
  - emulator_action: invoke_event
  - call: portal_request
    with: {path: "${settings.api_devices}/${device}", at: "$.${settings.fields.domain}", value: "${domain}", patience: "${settings.task_wait}"}
undo:
  - emulator_action: set_parameters_batch
    params: {"${path}": ""}
  - emulator_action: invoke_event
