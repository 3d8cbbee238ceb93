title: No broken images
severity: error
checks:
  - audit: images
    # Parts of addresses to let pass. * stands for any text.
    ignore: []
