title: Change a field of the Account info dialog, and save it
verifies: true
parameters:
  - {name: target, help: The field's label}
  - {name: value}
returns: [edited_field, edited_value]
steps:
  - click: ${settings.labels.Account info}
    unless: {expect_count: "${settings.dialog}", value: ">0", timeout: 200ms}
  - {call: form_tweak, with: {target: "${target}", value: "${value}"}, in: "${settings.dialog}"}
  - {call: picker_confirm, with: {target: "${settings.labels.Save}"}}
