title: Do nothing; the step is reported as skipped
steps:
  - {wait: 1ms, if: false}
