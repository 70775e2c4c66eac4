#compdef snipgate
_snipgate() {
  local line
  local -a offers
  for line in "${(@f)$(${~words[1]} completions --for "${(@)words[2,CURRENT]}" 2>/dev/null)}"; do
    if [[ $line == :files ]]; then
      _files
    elif [[ -n $line ]]; then
      offers+=("${${line/$'\t'/:}%:}")
    fi
  done
  _describe snipgate offers
}
if [[ $funcstack[1] == _snipgate ]]; then
  _snipgate "$@"
else
  compdef _snipgate snipgate
fi
