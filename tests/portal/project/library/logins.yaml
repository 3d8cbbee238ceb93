title: A domain's user is signed in at once, and by later logins
wrong_portal: forgetful
steps:
  - {type: nav, nav_action: login, fails_with: "login"}
  - {call: create_domain_user, with: {login: north-user, password: North-word-1, domain: North}, fails_with: "404"}
  - {expect_text: Signed in as north-user, needs_right_portal: true}
  - {type: nav, nav_action: login, needs_right_portal: true}
  - {expect_text: Signed in as north-user, needs_right_portal: true}
  - {type: nav, nav_action: login_as, login: admin, password: Stand-in-1, fails_with: "login"}
  - {expect_text: Signed in as admin, needs_right_portal: true}
