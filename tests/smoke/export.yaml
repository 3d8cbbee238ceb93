title: A case is exported as its file holds it
steps:
  - {call: sign_in, with: {user: "${viewer}"}}
  - open: /cases/portal%2Fdevices%2Frename.yaml
  - click: More
  - {download: Export YAML, name: rename.yaml, contains: Rename a device}
