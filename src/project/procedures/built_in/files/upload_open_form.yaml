title: Open the form for a new upload
verifies: true
steps:
  - {call: open_add_form, with: {field: "${settings.labels.Save}"}}
