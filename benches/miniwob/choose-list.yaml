steps:
  - Open /miniwob/choose-list.html and click START
  - Read "Select {item} from the list"
  - Select ${item} from the dropdown and click Submit
