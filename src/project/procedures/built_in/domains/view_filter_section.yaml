title: Open the filter section of a view
parameters:
  - {name: target, default: "${settings.filter_section}"}
steps:
  - click: ${target}
