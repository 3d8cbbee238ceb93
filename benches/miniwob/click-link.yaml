steps:
  - Open /miniwob/click-link.html and click START
  - Read 'Click on the link "{word}"'
  - Click the first ${word} link
