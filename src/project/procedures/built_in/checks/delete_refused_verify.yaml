title: Try to delete a row, and check that the portal refuses and says why
verifies: true
parameters:
  - {name: target, default: "${seeded_name}", help: Text of the row}
  - {name: reason, help: Text of the refusal}
steps:
  - expect_no_text: ${reason}
  - {call: delete_row, with: {target: "${target}"}}
  - expect_text: ${reason}
  - {call: expect_listed, with: {target: "${target}"}}
