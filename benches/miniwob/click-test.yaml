steps:
  - Open /miniwob/click-test.html and click START
  - Click the "Click Me!" button
