title: Check the outcome that an import reports
verifies: true
parameters:
  - {name: target, help: "Such as 2 imported, 1 refused"}
steps:
  - {expect_text: "${target}", in: "${settings.import_result}"}
