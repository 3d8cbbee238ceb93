title: Check that the form objects to each weak password, and not to a good one
verifies: true
parameters:
  - {name: target, default: "${settings.labels.Password}", help: The field's label}
  - {name: refused, type: list, help: Passwords that break the policy}
  - {name: accepted, type: secret, default: "Aa1!-${unique.policy}"}
  - {name: message, default: "${settings.weak_password_text}"}
steps:
  - call: expect_password_refused
    with: {field: "${target}", message: "${message}", good: "${accepted}", bad: "${item}"}
    for_each: ${refused}
