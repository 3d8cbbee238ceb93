title: Tick devices in the picker of a group update, and confirm it
parameters:
  - {name: target, default: "", help: A serial}
  - {name: serials, type: list, default: "${target|device_serial}", help: Several}
steps:
  - click: ${settings.pick_devices_button}
  - {call: check_row, with: {target: "${item}"}, for_each: "${serials}"}
  - call: picker_confirm
