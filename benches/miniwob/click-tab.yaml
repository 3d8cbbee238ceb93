steps:
  - Open /miniwob/click-tab.html and click START
  - Read "Click on {tab}."
  - Open the ${tab} tab
