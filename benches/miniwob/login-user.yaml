steps:
  - Open /miniwob/login-user.html and click START
  - Read 'the username "{user}" and the password "{word}"'
  - Enter username ${user} and password ${word}
  - Click Login
