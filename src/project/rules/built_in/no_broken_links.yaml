title: No broken links
severity: error
checks:
  - audit: links
    # Parts of addresses that are not to be asked for. * stands for any text.
    ignore: []
