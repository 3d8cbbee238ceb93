title: Click something in the views bar
parameters:
  - {name: target, default: "${seeded_view}", help: A view or a button}
steps:
  - {click: "${target}", in: "${settings.views_bar}"}
