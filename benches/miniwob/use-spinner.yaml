steps:
  - Open /miniwob/use-spinner.html and click START
  - Read "Select {number} with the spinner"
  - Type ${number} into the text field and click Submit
