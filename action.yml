name: snipgate
description: Fails a change that loosens a snipgate policy, or after which prompts disagree with it.
branding:
  icon: shield
  color: green

inputs:
  policy:
    description: The policy's file that production uses, such as pyproject.toml, or a profile.
    default: snipgate.toml
  prompts:
    description: Prompts whose marked section must agree with the policy. Paths or globs, one a line.
  paths:
    description: >-
      Prompts, notebooks, snippets or folders whose code must be allowed. Paths or globs, one a
      line. By default, the folder `prompts` if there is one.
  sources:
    description: Your application's Python, of which only the prompts are checked. Paths or globs.
  snippets:
    description: Python whose own code must be allowed, whatever it holds. Paths or globs.
  include:
    description: Patterns for the files of those folders, one a line. Without any, every kind.
  exclude:
    description: Patterns for files to leave out of those folders and globs, one a line.
  as:
    description: How to read the files of `paths`, such as markdown. By default, by their extension.
  corpus:
    description: Your own snippets or recorded outputs, none of which may be newly refused. Paths or globs.
  accept:
    description: The file of reviewed changes to the policy.
  inputs:
    description: Variables that your host predefines, one a line.
  outputs:
    description: JSON Lines files of recorded model outputs. Paths or globs, one a line.
  field:
    description: Where each recorded output has the reply, such as choices.0.text.
  skip-tool:
    description: Tools whose calls in recorded outputs hold no Python, one a line.
  baseline:
    description: The stored approval rate of those outputs. The base's copy is used.
  tolerance:
    description: The fall from the baseline that is accepted, such as 2%.
  min-rate:
    description: The least approval rate of those outputs.
  base:
    description: The revision whose policy is the old one.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  working-directory:
    description: The folder that the paths start from.
    default: .
  version:
    description: >-
      The release to download from this action's repository, such as 1.2.3. Without `version` and
      `program`, the action builds the gate and caches it.
  checksum:
    description: The SHA-256 of that release's program. By default, the one in its SHA256SUMS.
  program:
    description: An installed snipgate.

outputs:
  report:
    description: The path of the Markdown report, for a comment on the pull request.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      env:
        PROGRAM: ${{ inputs.program }}
        VERSION: ${{ inputs.version }}
        CHECKSUM: ${{ inputs.checksum }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        if [ -n "$PROGRAM" ] && [ -n "$VERSION" ]; then
          echo "::error title=not-checked::give either the input program or version, not both"
          exit 2
        elif [ -n "$VERSION" ]; then
          "$GITHUB_ACTION_PATH/scripts/action/download" "$RUNNER_TEMP/snipgate-program" \
            "$REPOSITORY" "$VERSION" "$CHECKSUM"
        elif [ -n "$CHECKSUM" ]; then
          echo "::error title=not-checked::the input checksum needs the input version"
          exit 2
        elif [ -z "$PROGRAM" ]; then
          if [ "$RUNNER_OS" != Linux ]; then
            echo "::error title=not-checked::the gate needs a Linux runner, and this is $RUNNER_OS"
            exit 2
          fi
          key=$("$GITHUB_ACTION_PATH/scripts/action/cache-key")
          echo "key=$key" >>"$GITHUB_OUTPUT"
        fi
    - id: restore
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/snipgate-program
        key: ${{ steps.source.outputs.key }}
    - id: build
      if: steps.source.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        if [[ $GITHUB_EVENT_NAME == pull_request* ]]; then
          echo "::notice title=snipgate::Building the gate. Pull requests share only a build that" \
            "this workflow made on a push to the default branch."
        fi
        "$GITHUB_ACTION_PATH/scripts/action/build" "$RUNNER_TEMP/snipgate-program"
    # Now, and not at the end of the job, where a failed gate would prevent it.
    - id: save
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/snipgate-program
        key: ${{ steps.source.outputs.key }}
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none is read as a command.
      env:
        GATE_PROGRAM: ${{ inputs.program }}
        GATE_BASE: ${{ inputs.base }}
        GATE_POLICY: ${{ inputs.policy }}
        GATE_PROMPTS: ${{ inputs.prompts }}
        GATE_PATHS: ${{ inputs.paths }}
        GATE_SOURCES: ${{ inputs.sources }}
        GATE_SNIPPETS: ${{ inputs.snippets }}
        GATE_INCLUDE: ${{ inputs.include }}
        GATE_EXCLUDE: ${{ inputs.exclude }}
        GATE_AS: ${{ inputs.as }}
        GATE_CORPUS: ${{ inputs.corpus }}
        GATE_ACCEPT: ${{ inputs.accept }}
        GATE_INPUTS: ${{ inputs.inputs }}
        GATE_OUTPUTS: ${{ inputs.outputs }}
        GATE_FIELD: ${{ inputs.field }}
        GATE_SKIP_TOOL: ${{ inputs.skip-tool }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_TOLERANCE: ${{ inputs.tolerance }}
        GATE_MIN_RATE: ${{ inputs.min-rate }}
        GATE_FORMAT: github
      run: |
        export GATE_PROGRAM="${GATE_PROGRAM:-$RUNNER_TEMP/snipgate-program/snipgate}"
        GATE_SUMMARY=$(mktemp "$RUNNER_TEMP/snipgate-XXXXXX.md")
        export GATE_SUMMARY
        echo "report=$GATE_SUMMARY" >>"$GITHUB_OUTPUT"
        status=0
        "$GITHUB_ACTION_PATH/scripts/gate" || status=$?
        cat "$GATE_SUMMARY" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
