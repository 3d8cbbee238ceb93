title: Check that the device lacks a parameter
verifies: true
parameters:
  - {name: path, help: The parameter or object}
steps:
  - param_gpv: ${path}
    exists: false
    from: device
    timeout: 1s
