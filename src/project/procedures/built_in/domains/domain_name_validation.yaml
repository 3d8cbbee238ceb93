title: Type a domain's name into the open dialog, and check whether it objects
verifies: true
parameters:
  - {name: target, help: The name}
  - {name: expect_state, default: invalid, choices: [valid, invalid]}
  - {name: message, default: "${settings.invalid_domain_text}"}
steps:
  - call: expect_validation
    with: {field: "${settings.labels.Name}", value: "${target}", message: "${message}", expect_state: "${expect_state}"}
    in: ${settings.dialog}
