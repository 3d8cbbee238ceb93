# Kept.
title: Grüßt
tags:
  - smoke
x-team: web
steps:
  - expect_text: Hello
  - capture: home
  - check_rules: polite
