title: No console errors
severity: error
checks:
  - audit: console
    # Parts of messages to let pass. * stands for any text.
    ignore: []
