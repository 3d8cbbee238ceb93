title: Scroll a section into view
parameters:
  - {name: target, help: The section's heading}
steps:
  - hover: ${target}
