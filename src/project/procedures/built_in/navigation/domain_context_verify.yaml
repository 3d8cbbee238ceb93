title: Check which domain the screen is in
verifies: true
parameters:
  - {name: target, default: "", help: The domain's name}
  - {name: domain, default: "", help: "The domain's name, if it is not the target"}
  - {name: label, default: Domain, help: What the page calls it}
steps:
  - set: domain
    value: ${target}
    if: ${domain} == ""
  - set: domain
    value: ${run_domain|}
    if: ${domain} == ""
  - conclude: blocked
    because: Give `nav_target` or `domain`.
    if: ${domain} == ""
  # A switcher lists the other domains too, so the name counts beside its label, where the page has one.
  - set: is_labelled
    value: true
    if: {expect_text: "${label}", timeout: 500ms}
  - expect_field: ${label}
    value: ${domain}
    if: ${is_labelled}
  - expect_text: ${domain}
    unless: ${is_labelled}
