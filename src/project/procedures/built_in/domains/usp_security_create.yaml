title: Create a USP Security row in its form, and check that the list shows it
verifies: true
parameters:
  - {name: target, default: "proto::${unique}*", help: The Endpoint-ID mask}
  - {name: mtp, default: STOMP}
steps:
  - {call: open_add_form, with: {field: "${settings.labels.Endpoint-ID mask}"}}
  - {fill: "${settings.labels.Endpoint-ID mask}", value: "${target}"}
  - {select: "${settings.labels.MTP}", value: "${mtp}"}
  - {call: save_new_row, with: {name: "${target}"}}
