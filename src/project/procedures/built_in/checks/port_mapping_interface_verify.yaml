title: Check which interfaces a port mapping may use
verifies: true
parameters:
  - {name: target, default: "", help: An interface}
  - {name: interfaces, type: list, default: "${target|}", help: Several}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - call: expect_offered
    with: {dropdown: "${settings.labels.Interface}", options: "${interfaces}", expect_state: "${expect_state}"}
