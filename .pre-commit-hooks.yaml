# These call the snipgate on PATH. See docs/reference/ci.md.
- id: snipgate-check
  name: snipgate check
  description: Checks the Python in snippets and prompts. Say which with `files`.
  entry: snipgate check
  language: system
  files: (^|/)(prompts|snippets)/.*\.(py|md|txt|ya?ml|json|ipynb)$
  require_serial: true

# The policy may be spread over any files, so these three always run.
- id: snipgate-lint
  name: snipgate policy lint
  description: Lints the policy.
  entry: snipgate policy lint
  language: system
  always_run: true
  pass_filenames: false

- id: snipgate-diff
  name: snipgate policy diff
  description: Fails if the policy is looser than in the last commit.
  entry: snipgate policy diff HEAD
  language: system
  always_run: true
  pass_filenames: false

- id: snipgate-prompt
  name: snipgate policy prompt
  description: Fails if a prompt has drifted from the policy. Give `--check=FILE` in `args`.
  entry: snipgate policy prompt
  args: [--check=prompts/system.md]
  language: system
  always_run: true
  pass_filenames: false
