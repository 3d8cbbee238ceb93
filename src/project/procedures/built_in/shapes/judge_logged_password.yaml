title: Check that a logged password is masked or plain, without repeating it
verifies: true
parameters:
  - {name: row, help: Its parameter and its value}
  - {name: expect_state, choices: [masked, plain]}
returns: [is_judged]
steps:
  - {set: state, value: plain}
  - {set: state, value: masked, if: {compare: "${row.value}", matches: '^\*+$'}}
  - conclude: failed
    because: The value of ${row.parameter} is ${state}, not ${expect_state}.
    if: ${state} != ${expect_state}
  - {set: is_judged, value: true}
