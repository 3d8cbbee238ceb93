title: Check whether the list on screen shows a text
verifies: true
parameters:
  - {name: target}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - {expect_text: "${target}", in: "${settings.list}", if: "${expect_state} == present"}
  - {expect_no_text: "${target}", in: "${settings.list}", if: "${expect_state} == absent"}
