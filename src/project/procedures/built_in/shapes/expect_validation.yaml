title: Type into a field, leave it, and check whether the page objects
verifies: true
parameters:
  - {name: field}
  - {name: value}
  - {name: message, help: The objection}
  - {name: expect_state, choices: [valid, invalid]}
steps:
  - {fill: "${field}", value: "${value}"}
  - press: Tab
  - {expect_text: "${message}", if: "${expect_state} == invalid"}
  - {expect_no_text: "${message}", if: "${expect_state} == valid"}
