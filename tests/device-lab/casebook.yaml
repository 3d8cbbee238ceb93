# Start the stand-in ACS with `node tests/it/support/acs.mjs 7547 7557 3000`, then `casebook run tests/device-lab`.
environments:
  stand-in:
    base_url: http://127.0.0.1:3000
    credentials: {username: admin, password: lab-password}
    acs:
      cwmp_url: http://127.0.0.1:7547/digest
      nbi_url: http://127.0.0.1:7557
      username: cpe
      password: sesame
