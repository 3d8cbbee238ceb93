steps:
  - compare: ${secrets.TOKEN}
    equals: ${secrets.TOKEN}
