steps:
  - Open /miniwob/focus-text.html and click START
  - Click in the text field
