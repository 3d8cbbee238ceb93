title: Fill in the rest of a group update, save it, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "${record_name|unique}", help: Its name}
  - {name: manufacturer, default: ""}
  - {name: model, default: ""}
  - {name: send_to, default: ""}
  - {name: task, default: "", help: What the devices are to do}
returns: [record_name, seeded_name]
steps:
  - {call: record_name, with: {target: "${target}"}}
  - {call: device_model_select, with: {target: "${model}", manufacturer: "${manufacturer}"}, if: '${model} != ""'}
  - {call: send_to, with: {target: "${send_to}"}, if: '${send_to} != ""'}
  - {select: "${settings.task_field}", value: "${task}", if: '${task} != ""'}
  - {call: save_new_row, with: {name: "${target}"}}
