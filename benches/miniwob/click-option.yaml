steps:
  - Open /miniwob/click-option.html and click START
  - Read "Select {option} and click Submit"
  - Select the ${option} radio button and click Submit
