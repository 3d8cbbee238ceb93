steps:
  - Open /miniwob/enter-password.html and click START
  - Read 'Enter the password "{word}" into'
  - Enter ${word} in Password and ${word} in "Verify password"
  - Submit
