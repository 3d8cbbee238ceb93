title: Export a report, and check that its request succeeds
verifies: true
parameters:
  - {name: report_format, default: excel, choices: [excel, csv]}
  - {name: target, default: "${settings.labels.Export}", help: The button}
steps:
  - {set: format, value: "${settings.labels.Excel}", if: "${report_format} == excel"}
  - {set: request, value: "${settings.excel_request}", if: "${report_format} == excel"}
  - {set: format, value: "${settings.labels.CSV}", if: "${report_format} == csv"}
  - {set: request, value: "${settings.csv_request}", if: "${report_format} == csv"}
  - click: ${target}
  # The button may open a menu of formats.
  - click: ${format}
    if: {expect_state: "${format}", value: enabled}
  - {expect_request: "${request}", status: 2xx}
