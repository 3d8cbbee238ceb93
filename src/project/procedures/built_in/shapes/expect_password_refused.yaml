title: Check that a password is objected to, where another was not
verifies: true
parameters:
  - {name: field}
  - {name: message}
  - {name: good, type: secret}
  - {name: bad}
steps:
  - call: expect_validation
    with: {field: "${field}", value: "${good}", message: "${message}", expect_state: valid}
  - call: expect_validation
    with: {field: "${field}", value: "${bad}", message: "${message}", expect_state: invalid}
