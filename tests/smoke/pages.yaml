title: Every page of the sidebar opens
steps:
  - {call: sign_in, with: {user: "${editor}"}}
  - click: ${item}
    in: css=.sidebar
    expected: '"${item}" is shown in "css=main"'
    for_each: [Overview, Procedures, Runs, Plans, Trash]
