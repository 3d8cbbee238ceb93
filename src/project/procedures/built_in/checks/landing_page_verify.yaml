title: Check on which page the login has landed
verifies: true
parameters:
  - {name: target, help: "The page's heading, or its address"}
steps:
  - {set: is_address, value: true, if: {compare: "${target}", matches: "^(/|https?://)"}}
  - {expect_url: "${target}", if: "${is_address}"}
  - {expect_text: "${target}", in: "${settings.page_heading}", unless: "${is_address}"}
