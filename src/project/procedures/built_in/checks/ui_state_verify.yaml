title: Check the state of a tick box, a toggle, a radio button or a field
verifies: true
parameters:
  - {name: target, help: Its label}
  - name: expect_state
    choices: [checked, unchecked, "on", "off", enabled, disabled, read-only, editable, empty, visible, hidden]
  - {name: control_kind, default: "", choices: [checkbox, radio, field]}
steps:
  - {set: state, value: "${expect_state}"}
  - {set: state, value: checked, if: "${expect_state} == on"}
  - {set: state, value: unchecked, if: "${expect_state} == off"}
  - conclude: blocked
    because: A field cannot be ${expect_state}.
    if: ["${control_kind} == field", {compare: "${state}", one_of: [checked, unchecked]}]
  - conclude: blocked
    because: A ${control_kind} cannot be ${expect_state}.
    if: [{compare: "${control_kind}", one_of: [checkbox, radio]}, {compare: "${state}", one_of: [editable, empty]}]
  - {expect_value: "${target}", value: "", if: "${state} == empty"}
  - {expect_state: "${target}", value: "${state}", unless: "${state} == empty"}
