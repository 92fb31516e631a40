# For fish, after the user's own start-up files: the shims stay first on PATH whatever those do.
function _talkak_first --on-event fish_preexec
    while set -l place (contains --index -- $TALKAK_SHIMS $PATH)
        set -e PATH[$place]
    end
    set -gx PATH $TALKAK_SHIMS $PATH
end
_talkak_first

# For `bash -lc`, whose profile would put the real agents first again.
if not string match --quiet -- '*/talkak_bash_env' "$BASH_ENV"
    set -gx TALKAK_USER_BASH_ENV "$BASH_ENV"
    set -gx BASH_ENV $TALKAK_SHIMS/../shell/talkak_bash_env
end

# They may also have left the pane's folder, and a task's agent would then work in another checkout.
if set -q TALKAK_FOLDER
    test "$PWD" = "$TALKAK_FOLDER"; or builtin cd $TALKAK_FOLDER; or exec false
    set -e TALKAK_FOLDER
end

# An alias to a full path, as some installers write, would pass the shim by.
for name in @AGENTS@
    if set -l found (functions $name | string match --regex -- "^\s+(\S+/$name""[\"']?)( .*\\\$argv.*)")
        eval "function $name; TALKAK_REAL=$found[2] command $name $found[3]; end"
    end
end
