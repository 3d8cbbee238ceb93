title: Check that the list of results can be scrolled
verifies: true
parameters:
  - {name: target, default: "${settings.list}", help: "The list, as css=…"}
steps:
  - {expect_rows: ">0", in: "${target}"}
  - {expect_state: "${target}", value: scrollable}
