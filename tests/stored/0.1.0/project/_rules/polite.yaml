checks:
  - text: Please
