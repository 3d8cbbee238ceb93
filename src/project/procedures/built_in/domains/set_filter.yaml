title: Give a filter a value
parameters:
  - {name: target, help: The filter's label}
  - {name: value}
steps:
  - {fill: "${target}", value: "${value}", or_select: true}
