title: A domain's user is signed in at once, and by later logins
wrong_portal: forgetful
steps:
  - {type: nav, nav_action: login, x-fails-with: "login"}
  - {call: create_domain_user, with: {login: north-user, password: North-word-1, domain: North}, x-fails-with: "404"}
  - {expect_text: Signed in as north-user, x-needs-right-portal: true}
  - {type: nav, nav_action: login, x-needs-right-portal: true}
  - {expect_text: Signed in as north-user, x-needs-right-portal: true}
  - {type: nav, nav_action: login_as, login: admin, password: Stand-in-1, x-fails-with: "login"}
  - {expect_text: Signed in as admin, x-needs-right-portal: true}
