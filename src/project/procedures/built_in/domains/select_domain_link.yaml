title: Follow the domain link in the header
parameters:
  - {name: target, default: "${settings.domain_picker}", help: The link's text}
steps:
  - {click: "${target}", in: "${settings.header}"}
