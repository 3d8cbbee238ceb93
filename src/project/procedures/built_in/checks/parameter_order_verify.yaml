title: Open a sub-tab of Automation parameters, and check that their names ascend
verifies: true
parameters:
  - {name: target, help: The sub-tab}
steps:
  - {call: sub_tab, with: {target: "${target}"}}
  - {expect_sorted: "${settings.labels.Parameter name}", value: ascending}
