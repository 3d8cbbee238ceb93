# Casebook's smoke tests. They need a Casebook that serves the example project, with an editor and a viewer:
#   casebook run tests/smoke --base-url http://127.0.0.1:8080 --var editor=NAME --var viewer=NAME
# CASEBOOK_SECRET_PASSWORD is the password of both, and CASEBOOK_SECRET_KEY the editor's access key.
environments:
  self:
    variables: {editor: , viewer: }
