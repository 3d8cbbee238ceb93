title: Check the URL that the form has made for a file
verifies: true
parameters:
  - {name: target, default: "${settings.labels.URL}", help: The label that it stands by}
  - {name: value, help: The whole URL}
steps:
  - {expect_field: "${target}", value: "${value}"}
