# These call the snipgate on PATH. See docs/reference/ci.md.
# The policy may be spread over any files, so they always run.
- id: snipgate-check
  name: snipgate check
  description: Checks the Python in snippets and prompts. Say which with `files`.
  entry: snipgate policy hook check
  language: system
  files: (^|/)(prompts|snippets)/
  exclude_types: [image, audio, pdf]
  always_run: true
  require_serial: true

- id: snipgate-lint
  name: snipgate policy lint
  description: Lints the policy.
  entry: snipgate policy hook lint
  language: system
  always_run: true
  pass_filenames: false

- id: snipgate-diff
  name: snipgate policy diff
  description: Fails if the commit, the push or the branch loosens the policy.
  entry: snipgate policy hook diff
  language: system
  always_run: true
  pass_filenames: false

- id: snipgate-prompt
  name: snipgate policy prompt
  description: Fails if a prompt has drifted from the policy. Give `--check=FILE` in `args`.
  entry: snipgate policy hook prompt
  args: [--check=prompts/system.md]
  language: system
  always_run: true
  pass_filenames: false
