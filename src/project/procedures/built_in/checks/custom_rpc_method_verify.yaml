title: Check that Custom RPC offers a method
verifies: true
parameters:
  - {name: target, help: The method}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - call: expect_offered
    with: {dropdown: "${settings.rpc_methods}", options: "${target}", expect_state: "${expect_state}"}
