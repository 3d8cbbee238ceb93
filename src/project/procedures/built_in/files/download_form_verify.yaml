title: Check what the File name dropdown shows before anything is picked
verifies: true
parameters:
  - {name: target, default: "${settings.labels.File name}", help: The dropdown's label}
  - {name: value, help: The placeholder}
steps:
  - {call: open_add_form, with: {field: "${target}"}}
  # A dropdown that the page draws has no value while it shows its placeholder.
  - {set: is_drawn, value: true, if: {expect_value: "${target}", value: "", timeout: 200ms}}
  - {expect_text: "${value}", in: "${target}", if: "${is_drawn}"}
  - {expect_value: "${target}", value: "${value}", unless: "${is_drawn}"}
