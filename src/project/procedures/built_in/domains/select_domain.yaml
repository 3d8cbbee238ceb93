title: Click a domain in the picker
parameters:
  - {name: target, default: "${run_domain}", help: The domain}
steps:
  - call: open_domain_picker
  - {click: "${target}", in: "${settings.dialog}"}
