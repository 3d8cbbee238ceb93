title: Click the button that makes values editable, if it is shown
steps:
  - click: ${settings.edit_button}
    if: {expect_state: "${settings.edit_button}", value: enabled, timeout: 500ms}
