title: Check which domain the screen is in
verifies: true
parameters:
  - {name: domain, default: "", help: "The domain's name, if it is not the target"}
  - {name: target, default: "", help: The domain's name}
steps:
  - expect_text: ${target}
    unless: ${domain}
  - expect_text: ${domain}
    if: ${domain}
