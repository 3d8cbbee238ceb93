title: Reload the page, and check that a setting holds what was typed
verifies: true
parameters:
  - {name: target, default: "${edited_field}", help: The field's label}
  - {name: value, default: "${edited_value}"}
  - {name: reopen, type: list, default: [], help: What to click after the reload to see the field again}
steps:
  # This also waits for the save's answer, which a reload would cut off.
  - {expect_count: "css=[aria-busy=true]", value: 0}
  - reload: true
  - {click: "${item}", for_each: "${reopen}", if: "${reopen}"}
  - {expect_field: "${target}", value: "${value}"}
