title: Check that the list has rows
verifies: true
steps:
  - expect_rows: ">0"
