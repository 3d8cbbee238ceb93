title: Check that the default profile has these tabs and no others
verifies: true
parameters:
  - {name: tabs, type: list, help: In their order}
steps:
  - {expect_text: "${item}", in: "${settings.tabs}", for_each: "${tabs}"}
  - {remember: shown, in: "${settings.tabs}", pattern: ".+"}
  - {set: wanted, value: "${wanted|} ${item}", for_each: "${tabs}"}
  - {compare: "Tabs: ${shown}", equals: "Tabs:${wanted}"}
