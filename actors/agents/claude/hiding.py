"""A MessageDisplay hook that keeps `<dk-summary>` and `<dk-node>` lines off the screen. The transcript keeps them.

It runs several times a second while a reply streams, so it is one awk with no state. It edits the lines as the JSON
string that they come in, and hides only a whole block at the start of a line: what it cannot be sure of stays in sight.
"""

import shlex

_PROGRAM = r"""
/<dk-/ && match($0, /"delta": ?"/) {
  text = substr($0, RSTART + RLENGTH)
  gsub(/\\\\/, "\001", text); gsub(/\\"/, "\002", text); sub(/".*/, "", text)
  count = split(text, lines, /\\n/)
  for (i = 1; i <= count; i++)
    if (lines[i] ~ /^<dk-(summary|node)> *[{].*[}] *<\/dk-(summary|node)> *$/) hidden = 1
    else shown = shown lines[i] (i < count ? "\\n" : "")
  if (!hidden) exit
  gsub(/\001/, "\\u005c", shown); gsub(/\002/, "\\u0022", shown)
  print "{\"hookSpecificOutput\":{\"hookEventName\":\"MessageDisplay\",\"displayContent\":\"" shown "\"}}"
}
"""

HOOK_COMMAND = f"LC_ALL=C awk {shlex.quote(_PROGRAM)} 2>/dev/null || true"
