# For fish, after the user's own start-up files: the shims stay first on PATH whatever those do.
function _talkak_first --on-event fish_preexec
    while set -l place (contains --index -- $TALKAK_SHIMS $PATH)
        set -e PATH[$place]
    end
    set -gx PATH $TALKAK_SHIMS $PATH
end
_talkak_first
