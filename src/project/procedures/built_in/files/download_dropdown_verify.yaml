title: Check whether a dropdown of the File Download form offers a value
verifies: true
parameters:
  - {name: target, default: "${settings.labels.File name}", help: The dropdown's label}
  - {name: value, type: list, default: "${seeded_download_file}"}
  - {name: expect_state, default: present, choices: [present, absent]}
steps:
  - {call: open_add_form, with: {field: "${target}"}}
  - call: expect_offered
    with: {dropdown: "${target}", options: "${value}", expect_state: "${expect_state}"}
