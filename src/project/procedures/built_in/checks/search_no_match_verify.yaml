title: Search for what nothing matches, and check that the page says so
verifies: true
parameters:
  - {name: target, default: "none-${unique}", help: What to search for}
  - {name: message, default: "${settings.no_match_text}"}
steps:
  - {fill: "${settings.search_field}", value: "${target}"}
  - press: Enter
  - expect_text: ${message}
  - expect_rows: 0
