title: Check the domain of every row of the list, or of one
verifies: true
parameters:
  - {name: target, default: "", help: "Text of a row, if only that one counts"}
  - {name: domain, default: "${run_domain}"}
steps:
  - {expect_cell: "${settings.labels.Domain}", in: "${target}", value: "${domain}", if: '${target} != ""'}
  - {expect_column: "${settings.labels.Domain}", only: "${domain}", if: '${target} == ""'}
