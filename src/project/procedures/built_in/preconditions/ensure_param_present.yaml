title: Check that the device has a parameter
verifies: true
parameters:
  - {name: path, help: The parameter or object}
steps:
  - param_gpv: ${path}
    exists: true
    from: device
    timeout: 1s
