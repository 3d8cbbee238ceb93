title: Pick the logic operator of the filter
parameters:
  - {name: target, help: Such as AND or OR}
steps:
  - {call: select_radio, with: {target: "${target}"}}
