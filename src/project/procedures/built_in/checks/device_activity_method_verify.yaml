title: Check that the Task name filter of Device activity lists a method
verifies: true
parameters:
  - {name: target, help: The method}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - call: expect_offered
    with: {dropdown: "${settings.labels.Task name}", options: "${target}", expect_state: "${expect_state}"}
