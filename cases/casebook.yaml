# Where the cases in this folder run. Choose another environment with `casebook run --env NAME`.
default_environment: demo

environments:
  demo:
    site: _demo                       # Casebook serves this folder while the cases run
    variables:
      email: qa@harbor.example
      # The demo's password is no secret. For a real one, write ${secrets.QA_PASSWORD}.
      demo_password: open-sesame
    pages:                            # what sentences call them, as in "Go to the devices page"
      devices: /devices.html

  # Your own application:
  # staging:
  #   base_url: https://staging.example.com
  #   credentials: {username: qa, password: "${secrets.QA_PASSWORD}"}

projects: [Harbor]
