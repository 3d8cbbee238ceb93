title: Fetch a file from the domain's folder on the file server
verifies: true
parameters:
  - {name: file, default: "${uploaded_file|seeded_file_management}"}
  - {name: domain, default: "${run_domain}"}
  - {name: contains, default: "", help: Text that the file must hold}
steps:
  - http: GET ${settings.file_server}/${domain}/${file}
    as: file server
    expect: {status: 200, body: {length: ">0"}}
    remember: {content: body}
  - {compare: "${content}", contains: "${contains}", if: '${contains} != ""'}
  # A server that answers every address, as with a login page, shows nothing by answering this one.
  - conclude: inconclusive
    because: The file server also answers for a file that is not there.
    if: {http: "GET ${settings.file_server}/${domain}/${unique.missing}", as: file server, expect: {status: 2xx}}
