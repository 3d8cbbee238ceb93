title: Click Save, and check that the list shows the new record
verifies: true
parameters: [name]
steps:
  - click: ${settings.labels.Save}
  - call: expect_listed
    with: {target: "${name}"}
