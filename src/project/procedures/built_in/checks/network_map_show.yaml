title: Open the network map, and remember its text
parameters:
  - {name: target, default: "${settings.network_map_button}"}
returns: [network_map]
steps:
  - click: ${target}
  - {remember: network_map, in: "${settings.dialog}", pattern: "(?s).+"}
