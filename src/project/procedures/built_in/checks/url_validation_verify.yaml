title: Type a URL, and check whether the form objects
verifies: true
parameters:
  - {name: target, default: "${settings.labels.URL}", help: The field's label}
  - {name: value, help: The URL}
  - {name: expect_state, choices: [valid, invalid]}
  - {name: message, default: "${settings.invalid_url_text}"}
steps:
  - call: expect_validation
    with: {field: "${target}", value: "${value}", message: "${message}", expect_state: "${expect_state}"}
