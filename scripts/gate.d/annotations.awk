# Merges the `--format github` output of several commands, given as files, the most important first.
# GitHub shows ten annotations of each level in a step. Each command's first one comes before any
# command's second, so that no gate fails unseen.

/^::notice title=snipgate::/ { next }

/^::(error|warning) / {
  level = substr($1, 3)
  if (count[level, FILENAME]++ == 0) {
    first[level] = first[level] $0 "\n"
  } else {
    rest[level, ++rests[level]] = $0
  }
  total[level]++
  next
}

# What a command could not hold back.
/^snipgate [a-z ]+: (error|warning) title=/ { total[$0 ~ /^[^:]*: error/ ? "error" : "warning"]++ }

{ plain[++plains] = $0 }

function show(level, at) {
  printf "%s", first[level]
  for (at = 1; at <= rests[level]; at++) print rest[level, at]
}

function more(level, hidden) {
  hidden = total[level] > 10 ? total[level] - 10 : 0
  return hidden " more " level (hidden == 1 ? "" : "s")
}

END {
  show("error")
  show("warning")
  if (total["error"] > 10 || total["warning"] > 10) {
    print "::notice title=snipgate::" more("error") " and " more("warning") " are only in the log."
  }
  for (at = 1; at <= plains; at++) print plain[at]
}
