# shellcheck shell=bash
_snipgate() {
  local typed=${COMP_WORDS[COMP_CWORD]} word
  COMPREPLY=()
  local words=("${COMP_WORDS[@]:1:COMP_CWORD}")
  if [ "$typed" = "=" ]; then
    typed=
    words+=("")
  fi
  while IFS=$'\t' read -r word _; do
    if [ "$word" = :files ]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
    elif [[ $word == "$typed"* ]]; then
      COMPREPLY+=("$word")
    fi
  done < <("${COMP_WORDS[0]/#\~/$HOME}" completions --for "${words[@]}" 2>/dev/null)
}
complete -F _snipgate snipgate
