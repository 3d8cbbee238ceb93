title: Open the domain picker, unless a dialog is open
verifies: true
steps:
  - click: ${settings.domain_picker}
    unless: {expect_count: "${settings.dialog}", value: ">0", timeout: 200ms}
  - {expect_count: "${settings.dialog}", value: ">0"}
