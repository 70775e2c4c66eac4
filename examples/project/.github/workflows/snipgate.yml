name: snipgate
on:
  pull_request:
  merge_group:
  # Pull requests share only the cache that the default branch fills.
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  gate:
    # A branch's first push has nothing to be compared with.
    if: github.event.created != true
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # Where you keep snipgate, and a commit of it.
      - uses: OWNER/snipgate@COMMIT
        with:
          prompts: prompts/system.md
          paths: prompts
          corpus: snippets
          accept: snipgate-accepted.toml
          outputs: outputs.jsonl
          baseline: baseline.json
