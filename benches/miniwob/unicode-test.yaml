steps:
  - Open /miniwob/unicode-test.html and click START
  - Read 'Click on the "{label}" button'
  - Click the first ${label} button
