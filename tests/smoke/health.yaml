title: The server is healthy, and its API needs a key
steps:
  - http: GET /healthz
  - http: GET /api/tests
    expect: {status: 401}
  - http: GET /api/tests?q=rename a device
    headers: {Authorization: "Bearer ${secrets.KEY}"}
    expect: {status: 200, $.total: 1}
