# These call the snipgate on PATH. See docs/reference/ci.md.
# The policy may be spread over any files, so they always run.
- id: snipgate-check
  name: snipgate check
  description: Checks the Python in snippets and prompts. Say which with `files`.
  entry: scripts/hook check
  language: script
  files: (^|/)(prompts|snippets)/
  exclude_types: [image, audio, pdf]
  always_run: true
  require_serial: true

- id: snipgate-lint
  name: snipgate policy lint
  description: Lints the policy.
  entry: scripts/hook lint
  language: script
  always_run: true
  pass_filenames: false

- id: snipgate-diff
  name: snipgate policy diff
  description: Fails if the commit, the push or the branch loosens the policy.
  entry: scripts/hook diff
  language: script
  always_run: true
  pass_filenames: false

- id: snipgate-prompt
  name: snipgate policy prompt
  description: Fails if a prompt has drifted from the policy. Give `--check=FILE` in `args`.
  entry: scripts/hook prompt
  args: [--check=prompts/system.md]
  language: script
  always_run: true
  pass_filenames: false
