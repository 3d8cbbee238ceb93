steps:
  - Open /miniwob/click-dialog.html and click START
  - Click the Close button
