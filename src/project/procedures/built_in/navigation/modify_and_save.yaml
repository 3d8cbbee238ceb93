title: Change a field and save it
parameters:
  - {name: target, help: The field's label}
  - {name: value, help: What the field is to hold}
  - {name: button, default: Save, help: The button that saves}
returns: [edited_field, edited_value]
steps:
  - call: settings_form_edit
    with: {target: "${target}", value: "${value}"}
  - click: ${button}
