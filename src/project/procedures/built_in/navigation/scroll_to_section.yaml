title: Scroll a section into view
parameters:
  - {name: target, help: The section's heading}
steps:
  - scroll: ${target}
