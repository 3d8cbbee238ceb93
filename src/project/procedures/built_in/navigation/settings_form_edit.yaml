title: Change a field, and leave it unsaved
parameters:
  - {name: target, help: The field's label}
  - {name: value, help: "What the field is to hold, or the option to pick"}
returns: [edited_field, edited_value]
steps:
  - set: is_list
    value: true
    if: {expect_options: "${target}", includes: ["${value}"], timeout: 300ms}
    unless: ${value} == ""
  - select: ${target}
    value: ${value}
    if: ${is_list}
  - fill: ${target}
    value: ${value}
    unless: ${is_list}
  - {set: edited_field, value: "${target}"}
  - {set: edited_value, value: "${value}"}
