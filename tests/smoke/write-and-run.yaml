title: An editor writes a case and runs it
steps:
  - {call: sign_in, with: {user: "${editor}"}}
  - {call: make_case, with: {id: "S-${unique}", title: "The portal asks who is there"}}
  - click: Save & Run
  - {expect_text: 1 passed, timeout: 60s}
  - http: GET /api/tests/${file}/history
    expect: {"$.versions[0].user": "${editor}"}
