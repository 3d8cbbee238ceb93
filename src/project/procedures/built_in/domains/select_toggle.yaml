title: Switch a toggle on or off
parameters:
  - {name: target, help: Its label}
  - {name: value, type: flag, default: true}
steps:
  - {check: "${target}", if: "${value}"}
  - {uncheck: "${target}", unless: "${value}"}
