title: Get from a page that offers single sign-on to the form with a password
steps:
  - click: ${settings.login_link}
    if: {expect_state: "${settings.login_link}", nth: 1, value: visible, timeout: 5s}
    unless: {expect_state: "css=input[type=password]", nth: 1, value: visible, timeout: 1ms}
