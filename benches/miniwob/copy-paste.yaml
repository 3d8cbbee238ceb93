steps:
  - Open /miniwob/copy-paste.html and click START
  - Remember the value of the first text field as text
  - Paste ${text} into the second text field and click Submit
