title: Domains are added and deleted, and USP agents admitted
steps:
  - {call: create_domain, with: {name: Spare}}
  - {call: create_domain}
  - {type: nav, nav_action: login}
  - {type: nav, nav_action: sidebar, nav_target: Domains}
  - {type: nav, nav_action: add_subdomain, timeout: 3s, x-fails-with: "is not shown"}
  - {type: nav, nav_action: delete_domain, x-needs-right-portal: true}
  - {type: nav, nav_action: delete_domain, nav_target: Spare, timeout: 3s, x-fails-with: "Spare"}
  - {type: nav, nav_action: delete_refused_verify, nav_target: North, reason: still has devices, timeout: 3s, x-fails-with: "still has devices"}
  - {type: nav, nav_action: click_button, nav_target: Add subdomain, in: North}
  - {type: nav, nav_action: domain_name_validation, nav_target: "a/b", x-fails-with: "Use letters and digits"}
  - {type: nav, nav_action: domain_dialog_close, x-fails-with: "not 0"}
  - {type: nav, nav_action: press_escape}
  - {type: nav, nav_action: sidebar, nav_target: USP Security}
  - {type: nav, nav_action: usp_security_create, timeout: 3s, x-fails-with: "is not shown"}
