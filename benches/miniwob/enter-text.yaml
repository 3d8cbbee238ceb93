steps:
  - Open /miniwob/enter-text.html and click START
  - Read 'Enter "{name}" into'
  - Type ${name} into the text field and press Submit
