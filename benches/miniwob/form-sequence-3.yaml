steps:
  - Open /miniwob/form-sequence-3.html and click START
  - Read 'Choose {item} from the dropdown, then click the button labeled "{label}"'
  - Choose ${item} from the dropdown, then click the ${label} button
