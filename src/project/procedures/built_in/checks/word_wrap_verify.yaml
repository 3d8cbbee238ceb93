title: Check that a long text wraps, and does not overflow
verifies: true
parameters:
  - {name: target, help: "The text, or css=…"}
steps:
  - {expect_state: "${target}", value: wrapped}
