title: Click Add, unless the form with this field is open
verifies: true
parameters: [field]
steps:
  - click: ${settings.labels.Add}
    unless: {expect_state: "${settings.labels.Save}", value: visible, timeout: 200ms}
  - {expect_count: "${field}", value: ">0"}
