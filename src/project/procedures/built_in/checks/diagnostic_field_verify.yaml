title: Check which fields the form for a diagnostic has
verifies: true
parameters:
  - {name: target, default: "", help: A field's label}
  - {name: fields, type: list, default: "${target|}", help: The labels of several}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - conclude: blocked
    because: Give `nav_target` or `fields`.
    unless: ${fields}
  - {call: open_add_form, with: {field: "${settings.labels.Save}"}}
  - {expect_count: "${item}", value: ">0", for_each: "${fields}", if: "${expect_state} == present"}
  - {expect_count: "${item}", value: 0, for_each: "${fields}", if: "${expect_state} == absent"}
