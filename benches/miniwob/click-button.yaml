steps:
  - Open /miniwob/click-button.html and click START
  - Read 'Click on the "{label}" button'
  - Click the first ${label} button
