title: Pick the source type of an import
parameters:
  - {name: target, help: The type}
steps:
  - {call: choose, with: {dropdown: "${settings.labels.Source type}", option: "${target}"}}
