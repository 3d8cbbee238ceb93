title: Check whether a dropdown offers something
verifies: true
parameters:
  - {name: dropdown}
  - {name: options, type: list}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - {expect_options: "${dropdown}", includes: "${options}", if: "${expect_state} == present"}
  - {expect_options: "${dropdown}", excludes: "${options}", if: "${expect_state} == absent"}
