steps:
  - Open /miniwob/enter-text-dynamic.html and click START
  - Read 'Enter "{text}" into'
  - Type ${text} into the text field and press Submit
