title: Change one field of a form, and leave the rest
parameters:
  - {name: target, help: The field's label}
  - {name: value}
returns: [edited_field, edited_value]
steps:
  - {fill: "${target}", value: "${value}", or_select: true}
  - {set: edited_field, value: "${target}"}
  - {set: edited_value, value: "${value}"}
