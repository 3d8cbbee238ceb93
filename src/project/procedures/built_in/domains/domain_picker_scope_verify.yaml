title: Check which domains the picker offers
verifies: true
parameters:
  - {name: shown, type: list, default: "${run_domain}"}
  - {name: hidden, type: list, default: "${parent_domain}", help: Domains that this account must not see}
steps:
  - call: open_domain_picker
  - {expect_text: "${item}", in: "${settings.dialog}", for_each: "${shown}"}
  - {expect_no_text: "${item}", in: "${settings.dialog}", for_each: "${hidden}"}
