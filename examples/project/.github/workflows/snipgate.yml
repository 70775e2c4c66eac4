name: snipgate
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  gate:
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
