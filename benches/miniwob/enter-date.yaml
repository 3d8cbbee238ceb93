steps:
  - Open /miniwob/enter-date.html and click START
  - Read "Enter {month}/{day}/{year} as the date"
  - Enter "${year}-${month}-${day}" in the input field and click Submit
