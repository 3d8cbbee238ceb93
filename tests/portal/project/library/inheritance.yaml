title: A domain's user sees the super domain's external systems
wrong_portal: wrong-isolated
steps:
  - {call: create_domain}
  - {call: create_domain_user}
  - {type: ext_system_scope_verify, x-fails-with: "Billing"}
