steps:
  - Open /miniwob/read-table.html and click START
  - Read "Enter the value of {key} into"
  - Remember the second ${key} as answer
  - Type ${answer} into the text field and click Submit
