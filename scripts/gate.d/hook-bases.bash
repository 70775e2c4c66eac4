# shellcheck shell=bash
# Which revisions a pre-commit hook compares with. It needs revisions.bash, and the array `named`,
# which holds the policy if the hook was given one.

no_base() {
  fail "there is no revision to compare the policy with, since the clone is shallow.
Fetch the history (git fetch --unshallow, or fetch-depth: 0), or set SNIPGATE_BASE to a revision."
}

# Where `tip` left the branch, or the branch itself if a shallow clone cannot tell.
fork_point() { git merge-base "$1" "${tip:?}" 2>/dev/null || commit_of "$1"; }

# The branch that a CI system is about to merge this change into.
merge_target() {
  local name=${GITHUB_BASE_REF:-${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-${CHANGE_TARGET:-}}}
  name=${name:-${SYSTEM_PULLREQUEST_TARGETBRANCH:-${BITBUCKET_PR_DESTINATION_BRANCH:-}}}
  echo "${name#refs/heads/}"
}

# The commit before the push, or the merge queue's base, that a CI system is building.
commit_before_push() {
  local before=${CI_COMMIT_BEFORE_SHA-}
  if [ -f "${GITHUB_EVENT_PATH-}" ]; then
    before=$(grep -oE '"(before|base_sha)": *"[0-9a-f]+"' "$GITHUB_EVENT_PATH" | cut -d'"' -f4)
  fi
  [[ $before != *[^0]* ]] || echo "${before%%$'\n'*}"
}

# The first of these that exists.
first_commit_of() {
  local name
  for name; do commit_of "refs/$name" && return; done
}

# For history that nobody has merged: the last version of the policy that differs from this one.
before_last_change() {
  local commit parent
  # shellcheck disable=SC2154
  for commit in $(git rev-list --first-parent "$tip" -- '*.toml' "${named[@]}"); do
    parent=$(commit_of "$commit^") || break
    case $(comparison "$(old_policy "$parent" "${named[@]}")" "${named[@]}") in
      first) return ;;
      changed) echo "$parent" && return ;;
    esac
  done
  ! is_shallow || no_base
}

# Prints the revision that the committed work on `tip` started from. It prints nothing if the whole
# history is there, and this is its first policy.
branch_base() {
  local target before branch parent is_merged=
  target=$(merge_target)
  if [ -n "$target" ]; then
    branch=$(commit_of "refs/remotes/origin/$target" || fetched_commit "refs/heads/$target") || exit 2
    fork_point "$branch"
    return
  fi
  for branch in $(first_commit_of remotes/origin/HEAD) \
    $(first_commit_of remotes/origin/{main,master} heads/{main,master}); do
    git merge-base --is-ancestor "$tip" "$branch" || { fork_point "$branch"; return; }
  done
  before=$(commit_before_push)
  [ -z "$before" ] || { fetched_commit "$before"; return; }
  branch=$(first_commit_of remotes/origin/{HEAD,main,master})
  [ -z "$branch" ] || [ -n "${PRE_COMMIT_REMOTE_BRANCH-}" ] || is_merged=yes
  if [ -n "$is_merged" ] && parent=$(commit_of "$tip^"); then
    [ "$(comparison "$(old_policy "$parent" "${named[@]}")" "${named[@]}")" = first ] ||
      echo "$parent"
  else
    before_last_change
  fi
}

# The start of the range that pre-commit was given. A push replaces what the remote has, even if it
# is forced, so there the remote's commit counts.
range_base() {
  if [ -n "${PRE_COMMIT_REMOTE_BRANCH-}" ]; then
    commit_of "$PRE_COMMIT_FROM_REF"
  else
    fork_point "$PRE_COMMIT_FROM_REF"
  fi || fail "there is no revision $PRE_COMMIT_FROM_REF to compare the policy with"
}

# pre-commit leaves the work tree as it is, whichever commit is pushed or named by --to-ref.
enter_copy_of() {
  local repository
  repository=$(git rev-parse --absolute-git-dir) || exit 2
  copy=$(mktemp -d) || exit 2
  trap 'rm -rf "$copy"' EXIT
  mkdir "$copy/tree" && cd "$copy/tree" && echo "gitdir: $repository" >.git || exit 2
  export GIT_DIR=$repository GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$copy/index
  { git read-tree "$1" && git checkout-index --all; } || fail "cannot read the revision $1"
}
