title: No failed requests
severity: error
checks:
  - audit: requests
    # Parts of lines such as 'GET https://example.com/api: 500' to let pass. * stands for any text.
    ignore: []
