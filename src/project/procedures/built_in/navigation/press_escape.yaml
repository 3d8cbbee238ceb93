title: Close an overlay or a dropdown
steps:
  - press: Escape
