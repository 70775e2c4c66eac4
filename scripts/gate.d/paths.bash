# shellcheck shell=bash
# Expands the paths that a gate is given, and tells snippets from an application's source. The
# caller sets `program`, and the arrays `includes` and `excludes`.

# matches PATH PATTERN... is as `check --include`: by name, or by path if the pattern has a slash.
matches() {
  local path=$1 written pattern
  shift
  for written; do
    written=${written//'**/*'/*}
    pattern=${written#'**/'} && pattern=${pattern#./} && pattern=${pattern%/}
    # shellcheck disable=SC2053 # It is meant as a pattern.
    if [[ $pattern != */* ]]; then
      [[ ${path##*/} != $pattern ]] || return 0
    elif [[ $path == $pattern || ($written == '**/'* && $path == */$pattern) ]]; then
      return 0
    fi
  done
  return 1
}

# Whether the path, or a folder on its way, is one of `excludes`.
is_excluded() {
  local path=${1#./}
  # shellcheck disable=SC2154
  until matches "$path" "${excludes[@]}"; do
    [[ $path == */* ]] || return 1
    path=${path%/*}
  done
}

# Prints the paths that a line stands for, each ended by a null. A file that is named like the
# pattern is one of them, and hides none of the others.
expand() (
  local IFS='' path folder=
  shopt -s nullglob globstar dotglob
  # shellcheck disable=SC2086 # It is meant as a pattern.
  for path in "$1" $1; do
    [[ -e $path || -L $path ]] || continue
    # `a/**` matches the folder `a`, which stands for all the rest already.
    [[ /$path/ != */.git/* && (-z $folder || $path != "$folder"*) ]] || continue
    [ ! -d "$path" ] || folder=${path%/}/
    printf '%s\0' "$path"
  done
)

is_under_snippets() { [[ /$1 == */snippets/* ]]; }

# Whether a .py file is a snippet, whose own code must be allowed. An application's source has only
# its prompts checked, so a file counts as that only if something shows it.
is_snippet() {
  ! is_under_snippets "$1" || return 0
  ! holds_a_prompt "$1" || return 1
  [[ /$1 != */prompts/* ]] ||
    [[ ${1##*prompts/} == *example* && ${1##*/} != __init__.py ]] ||
    grep -qE $'^(\xEF\xBB\xBF)?''((df|result) *[=:]|(print|display)\(|plt\.)' -- "$1"
}

# Code in a string is not enough, since a snippet may have that too. A docstring gives `no-code`.
holds_a_prompt() {
  grep -qiE '```|~~~|</[a-z_]+>|prompt|example|shot' -- "$1" || return 1
  local results
  results=$("${program:?}" check --profile=data --prompts --format=json -- "$1" 2>/dev/null |
    tr -d ' \n' | sed 's/{"path":/\n/g' | grep -v '"rule":"no-code"')
  [[ $results =~ \"line\":[1-9][0-9]*,\"mark\" ]]
}

# Prints the files that `check --prompts` takes from a folder, each ended by a null.
files_under() {
  local file
  while IFS= read -r -d '' file; do
    # shellcheck disable=SC2154
    [ ${#includes[@]} -eq 0 ] || matches "$file" "${includes[@]}" || continue
    is_excluded "$file" || is_excluded "${1%/}/$file" || printf '%s/%s\0' "${1%/}" "$file"
  done < <(
    cd -- "$1" && find . -mindepth 1 -type d \
      \( -name '.*' -o -name node_modules -o -exec test -e '{}/pyvenv.cfg' \; \) -prune \
      -o ! -xtype d -printf '%P\0' | sort -z
  )
}

# sort_paths TEST PATH... adds the .py files that pass TEST to the array `found_snippets`, and the
# paths that stand for anything else to `with_prompts`.
sort_paths() {
  local test=$1 path files file before
  shift
  for path; do
    files=("$path") before=${#found_snippets[@]}
    [ ! -d "$path" ] || mapfile -d '' files < <(files_under "$path")
    for file in "${files[@]}"; do
      [[ ${file,,} != *.py ]] || ! "$test" "$file" || found_snippets+=("$file")
    done
    ((${#files[@]} > 0 && ${#files[@]} == ${#found_snippets[@]} - before)) || with_prompts+=("$path")
  done
}
