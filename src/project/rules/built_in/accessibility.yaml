title: No accessibility violations
severity: error
checks:
  - audit: accessibility
    standards: [wcag2a, wcag2aa, wcag21a, wcag21aa, wcag22aa]
    # Ids of axe-core's rules, such as color-contrast, or parts of the page, as css=…
    ignore: []
