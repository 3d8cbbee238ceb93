title: Create a domain under another, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "subdomain-${unique}", help: Its name}
  - {name: parent, default: "${run_domain}"}
returns: [subdomain]
steps:
  - {click: "${settings.add_subdomain_button}", in: "${parent}"}
  - {fill: "${settings.labels.Name}", value: "${target}", in: "${settings.dialog}"}
  - {set: subdomain, value: "${target}"}
  - {call: save_new_row, with: {name: "${target}"}}
