title: Sign in to the portal's REST API
parameters:
  - login
  - {name: password, type: secret}
returns: [token]
steps:
  - http: POST ${settings.api_url}${settings.api_login}
    json: &account
      ${settings.fields.username}: ${login}
      ${settings.fields.password}: ${password}
    unless: ${settings.api_token}
  - http: POST ${settings.api_url}${settings.api_login}
    json: *account
    remember:
      token: ${settings.api_token}
    if: ${settings.api_token}
