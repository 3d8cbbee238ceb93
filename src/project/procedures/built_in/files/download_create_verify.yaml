title: Create a download task, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "${seeded_download_file}", help: The file}
  - {name: description, default: "task-${unique}"}
steps:
  - {call: open_add_form, with: {field: "${settings.labels.File name}"}}
  - {fill: "${settings.labels.File name}", value: "${target}", or_select: true}
  - {fill: "${settings.labels.Description}", value: "${description}"}
  - {call: save_new_row, with: {name: "${description}"}}
