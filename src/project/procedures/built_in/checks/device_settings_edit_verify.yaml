title: Change a setting of the device, save it, and read it back
verifies: true
parameters:
  - {name: target, help: The field's label}
  - {name: value}
  - {name: reopen, type: list, default: [], help: What to click after a reload to see the field again}
steps:
  - call: begin_editing
  - {call: modify_and_save, with: {target: "${target}", value: "${value}", button: "${settings.labels.Save}"}}
  - {call: settings_save_verify, with: {reopen: "${reopen}"}}
