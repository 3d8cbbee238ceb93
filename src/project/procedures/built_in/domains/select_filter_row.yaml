title: Fill in a row of the filter; nth says which
parameters:
  - {name: target, help: What to filter by}
  - {name: operator, default: ""}
  - {name: value, default: ""}
steps:
  - {select: "${settings.filter_field}", value: "${target}"}
  - {select: "${settings.filter_operator}", value: "${operator}", if: '${operator} != ""'}
  - {fill: "${settings.labels.Value}", value: "${value}", or_select: true, if: '${value} != ""'}
