title: Smoke
select:
  tags: [smoke]
automated: true

# To run it every night, and hear of it when it fails:
# schedule: 30 2 * * *
# timezone: Europe/Berlin
# mail_to: [qa@example.com]
# mail_when: failure
