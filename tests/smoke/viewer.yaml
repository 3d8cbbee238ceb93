title: A viewer finds an editor's new case, and cannot change it
steps:
  - {call: sign_in, with: {user: "${editor}"}}
  - {call: make_case, with: {id: "S-${unique}", title: "Case ${unique}"}}
  - {call: sign_in, with: {user: "${viewer}"}, as: viewer}
  - {open: "/cases?q=${unique}", as: viewer}
  - {click: "Case ${unique}", as: viewer}
  - {expect_state: Title, value: disabled, as: viewer}
  - {expect_no_text: Save & Run, as: viewer}
