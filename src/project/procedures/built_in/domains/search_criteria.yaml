title: Search by a criterion
parameters:
  - {name: target, default: "", help: What to search by}
  - {name: value, default: "${device_serial}"}
steps:
  - {select: "${settings.search_by}", value: "${target}", if: '${target} != ""'}
  - {fill: "${settings.search_field}", value: "${value}"}
  - press: Enter
