# shellcheck shell=bash
# Finds the revisions that a policy is compared with. The caller sets `program`, and defines `fail`.

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

commit_of() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

# Prints the commit of a revision, which is fetched if the clone lacks it.
fetched_commit() {
  local depth=()
  [[ $1 != -* ]] || fail "$1 is no revision"
  commit_of "$1" && return
  ! is_shallow || depth=(--depth=1)
  git fetch --quiet --no-tags "${depth[@]}" origin "$1" ||
    fail "cannot fetch the base revision $1; check out the whole history"
  commit_of FETCH_HEAD
}

# comparison OLD [NEW] prints `first` if OLD has no policy, `equal`, or else `changed`.
comparison() {
  local report
  report=$("${program:?}" policy diff --format=json -- "$@" 2>/dev/null | tr -d ' \n')
  case $report in
    *'"old":{"source":"data"'*) echo first ;;
    *'"verdict":"equal"'*) echo equal ;;
    *) echo changed ;;
  esac
}

# old_name COMMIT FILE prints the path from the top that FILE had, if it has been renamed since.
old_name() {
  local wanted from to
  wanted=$(git rev-parse --show-prefix)$(realpath -sm --relative-to=. -- "$2")
  wanted=$(realpath -sm --relative-to=/ -- "/$wanted")
  while IFS= read -r -d '' _ && IFS= read -r -d '' from && IFS= read -r -d '' to; do
    [ "$to" != "$wanted" ] || echo "$from"
  done < <(git diff -z --no-relative --name-status --diff-filter=R --find-renames=20% "$1" --)
}

# old_policy COMMIT [POLICY] prints the argument OLD of `policy diff`.
old_policy() {
  local renamed=
  [ ! -f "${2-}" ] || renamed=$(old_name "$1" "$2")
  echo "$1${renamed:+:$renamed}"
}

# A file that is named like a profile must not take its place.
is_profile() {
  "${program:?}" check --profile="$1" - </dev/null >/dev/null 2>&1
  [ $? -lt 2 ]
}
