title: Check that a parameter cannot be edited, while others can
verifies: true
parameters:
  - {name: target, help: The parameter's name}
steps:
  - call: begin_editing
  - set: editable
    value: css=:is(input, textarea):read-write, :is(select, [type=checkbox]):enabled, [role=combobox]:not([aria-disabled=true])
  - {call: expect_listed, with: {target: "${target}"}}
  - {expect_count: "${editable}", in: "${target}", value: 0}
  - conclude: inconclusive
    because: No parameter of the list can be edited, so the page may not be in its edit mode.
    unless: {expect_count: "${editable}", in: "${settings.list}", value: ">0"}
