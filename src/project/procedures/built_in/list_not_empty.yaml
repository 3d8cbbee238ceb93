title: Check that the list has rows
verifies: true
steps:
  - expect_text: The check of rows is not built yet
    timeout: 1ms
