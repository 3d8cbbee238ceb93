title: Check which rows the domain filter has left
verifies: true
parameters:
  - {name: target, default: "", help: The domain that all rows must be of}
  - {name: domains, type: list, default: "${target|run_domain}", help: Several}
  - {name: shown, type: list, default: [], help: Rows that must be there}
  - {name: hidden, type: list, default: [], help: Rows that must not}
steps:
  - {expect_column: "${settings.labels.Domain}", only: "${domains}"}
  - {call: expect_listed, with: {target: "${item}"}, for_each: "${shown}", if: "${shown}"}
  - {call: expect_listed, with: {target: "${item}", expect_state: absent}, for_each: "${hidden}", if: "${hidden}"}
