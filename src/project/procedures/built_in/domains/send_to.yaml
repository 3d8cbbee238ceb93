title: Pick to which devices a group update is sent
parameters:
  - {name: target, help: Such as All or Individual}
steps:
  - {call: choose, with: {dropdown: "${settings.labels.Send to}", option: "${target}"}}
