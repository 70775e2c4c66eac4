#!/usr/bin/env bash
# The pre-commit hooks: `snipgate policy hook check|lint|diff|prompt [ARGUMENT...]`, at the top of a
# project's work tree. The program runs the other *.bash files here and then this one, with its own
# path as $0. See docs/reference/ci.md.
set -uo pipefail

fail() {
  echo "snipgate: $1" >&2
  exit 2
}

# Every hook takes --policy and --profile. The rest are the command's own options, and its operands.
read_arguments() {
  local word
  while [ $# -gt 0 ]; do
    word=$1
    shift
    case $word in
      --prompts | --no-marks | --bare | --*=*) ;;
      --) operands+=("$@") && break ;;
      --*) word=$word=${1-} && shift ;;
    esac
    case $word in
      --policy=* | --profile=*) named=("${word#*=}") chosen=("$word") ;;
      --*) options+=("$word") ;;&
      --prompts) snippet_test=is_under_snippets ;;
      --as=*) snippet_test=false ;;
      --include=*) includes+=("${word#*=}") ;;
      --exclude=*) excludes+=("${word#*=}") ;;&
      --exclude=* | --input=* | --format=*) snippet_options+=("$word") ;;
      --*) ;;
      *) operands+=("$word") ;;
    esac
  done
}

# Left to itself, snipgate would fall back on a policy above the repository, or on `data`.
require_policy() {
  [ ${#named[@]} -eq 0 ] && [ ! -e snipgate.toml ] && [ ! -L snipgate.toml ] || return 0
  grep -qsE '^[^#]*\btool\W+snipgate\b' pyproject.toml && return
  "$program" policy show pyproject.toml >/dev/null 2>&1 && return
  fail "there is no policy: the top of the repository has no snipgate.toml, and no [tool.snipgate] in pyproject.toml.
If yours is elsewhere, add a snipgate.toml with the one line: extends = \"path/to/policy.toml\"
Or give each hook args: [--policy=FILE] or [--profile=NAME]. \`snipgate policy init\` writes a first one."
}

# Every command runs, and the highest status is kept.
run() {
  local ended=0
  "$program" "$@" || ended=$?
  status=$((ended > status ? ended : status))
  return "$ended"
}

compare_with() {
  local old parent
  old=$(old_policy "$1" "${named[@]}")
  # A new snipgate.toml that points to the project's policy has that file's past.
  if [ ${#named[@]} -eq 0 ] && ! git cat-file -e "$1:snipgate.toml" 2>/dev/null; then
    parent=$(sed -nE "s/^[^#]*extends\s*=\s*[\"']([^\"']+)[\"'].*/\1/p" snipgate.toml 2>/dev/null)
    if [[ $parent == *[./]* ]] && git cat-file -e "$1:./$parent" 2>/dev/null &&
      [ "$(comparison "$1")" = first ]; then
      old=$1:./$parent
    fi
  fi
  run policy diff "${options[@]}" -- "$old" "${named[@]}"
}

diff_hook() {
  local base=${SNIPGATE_BASE-}
  if [ -z "$tip" ]; then
    echo "This is the first commit, so the policy is compared with the profile \`data\`."
    run policy diff "${options[@]}" -- data "${named[@]}"
    return
  fi
  # Git sets this for the hooks of a commit.
  if [ -n "${GIT_INDEX_FILE-}" ] && [ -z "$range_end" ]; then
    compare_with HEAD
    return
  fi
  if [ -n "${PRE_COMMIT_FROM_REF-}" ]; then
    base=$(range_base) || exit 2
  elif [ -n "$base" ]; then
    base=$(fetched_commit "$base") && base=$(fork_point "$base") || exit 2
  else
    # What is not committed yet is a change of its own.
    if [ -z "$range_end" ] && ! git diff --quiet HEAD -- &&
      [ "$(comparison HEAD "${named[@]}")" != equal ]; then
      compare_with HEAD || return
    fi
    base=$(branch_base) || exit 2
  fi
  if [ -n "$base" ]; then
    compare_with "$base"
  else
    echo "The history has no other version of the policy, so it is linted instead."
    run policy lint -- "${named[@]}"
  fi
}

# Fills `pre_commit`, `config` and `rerun` from the command line of the pre-commit that called us.
# Only it knows which files the hook's `files` and `exclude` stand for.
read_caller() {
  local words at stage=commit
  pre_commit=() config=.pre-commit-config.yaml
  mapfile -d '' words <"/proc/$PPID/cmdline"
  rerun=(run)
  for at in "${!words[@]}"; do
    case ${words[at]} in
      -mpre_commit | pre_commit | pre-commit | */pre-commit)
        [ "$at" -le 2 ] || continue
        pre_commit=("${words[@]:0:at+1}")
        command -v "${words[0]}" >/dev/null || pre_commit=(pre-commit)
        ;;
      try-repo) rerun=(try-repo "${words[at + 1]}") ;;
      -c | --config) config=${words[at + 1]} ;;
      --config=*) config=${words[at]#*=} ;;
      --hook-stage) stage=${words[at + 1]} ;;
      --hook-stage=* | --hook-type=*) stage=${words[at]#*=} ;;
      -a | --all-files) rerun=() && return ;;
      --) break ;;
    esac
  done
  # The other stages have no files to check.
  [[ ${stage#pre-} =~ ^(commit|merge-commit|push|manual)$ ]] || { rerun=() && return; }
  rerun+=(snipgate-check --all-files --config="$config" --hook-stage="${stage#pre-}")
}

policy_has_changed() {
  local base=HEAD
  [ -z "${PRE_COMMIT_FROM_REF-}" ] || base=$(range_base) || exit 2
  # The hook's own arguments name the policy and the variables.
  [[ $(realpath -m --relative-to=. -- "$config") == ../* ]] ||
    git diff --quiet "$base" -- "$config" || return 0
  [ ${#named[@]} -eq 0 ] || ! is_profile "${named[0]}" || return 1
  [ "$(comparison "$base" "${named[@]}")" != equal ]
}

# For a caller other than pre-commit: prints the tracked folders that the hook's `files` stands for
# by default, and the given paths that those do not cover. Each is ended by a null.
with_default_folders() {
  {
    git ls-files -z | grep -zE '(^|/)(prompts|snippets)/'
    [ $# -eq 0 ] || printf '%s\0' "$@"
  } | sed -zE 's#^\./##; \#/\.#!s#(^|/)(prompts|snippets)/.*#\1\2#' | sort -zu
}

check_hook() {
  local found_snippets=() with_prompts=() pre_commit config rerun=()
  [ -n "${SNIPGATE_RECHECKING-}" ] || [ -z "$tip" ] || read_caller
  if [ ${#rerun[@]} -gt 0 ] && { [ -n "${copy-}" ] || policy_has_changed; }; then
    if [ ${#pre_commit[@]} -gt 0 ]; then
      echo "The policy or the hooks may have changed, so every file is checked."
      command -v "${pre_commit[0]}" >/dev/null || fail "pre-commit must be on PATH for that"
      SNIPGATE_RECHECKING=yes "${pre_commit[@]}" "${rerun[@]}"
      exit
    fi
    echo "The policy may have changed, so the folders called prompts and snippets are checked too."
    mapfile -d '' operands < <(with_default_folders "${operands[@]}")
  fi
  sort_paths "$snippet_test" "${operands[@]}"
  if [ ${#with_prompts[@]} -gt 0 ]; then
    run check "${chosen[@]}" --prompts "${options[@]}" -- "${with_prompts[@]}"
  fi
  if [ ${#found_snippets[@]} -gt 0 ] &&
    ! run check "${chosen[@]}" "${snippet_options[@]}" --as=python -- "${found_snippets[@]}"; then
    echo "Those files were checked as snippets. If they are your application's own code, give the"
    echo "hook args: [--prompts], and keep them out of folders called snippets."
  fi
}

program=$0
hook=${1-}
[[ $hook =~ ^(check|lint|diff|prompt)$ ]] || fail "name a hook: check, lint, diff or prompt"
shift
named=() chosen=() options=() snippet_options=() operands=() includes=() excludes=()
snippet_test=is_snippet
status=0
read_arguments "$@"
[ "$hook" = check ] || named+=("${operands[@]}")
range_end=${PRE_COMMIT_TO_REF:-${PRE_COMMIT_LOCAL_BRANCH-}}
tip=$(commit_of "${range_end:-HEAD}")
[ -n "$tip" ] || [ -z "$range_end" ] || fail "there is no revision $range_end"
if [ -n "$range_end" ] && [ -z "${SNIPGATE_RECHECKING-}" ] && ! git diff --quiet "$tip" --; then
  if [ "$hook" = diff ] || [[ -n ${PRE_COMMIT_REMOTE_BRANCH-} && $tip != "$(commit_of HEAD)" ]]; then
    enter_copy_of "$tip"
  fi
fi
require_policy

case $hook in
  check) check_hook ;;
  diff) diff_hook ;;
  lint | prompt) run policy "$hook" "${options[@]}" -- "${named[@]}" ;;
esac
exit "$status"
