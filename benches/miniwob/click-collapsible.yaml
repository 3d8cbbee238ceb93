steps:
  - Open /miniwob/click-collapsible.html and click START
  - Expand the "Section" tab, then click Submit
