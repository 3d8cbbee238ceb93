environments:
  demo:
    site: _site
