# For fish, after the user's own start-up files: the shims stay first on PATH whatever those do.
function _talkak_first --on-event fish_preexec
    while set -l place (contains --index -- $TALKAK_SHIMS $PATH)
        set -e PATH[$place]
    end
    set -gx PATH $TALKAK_SHIMS $PATH
end
_talkak_first

# Tools such as direnv and mise set their variables just before a prompt, and a pane's command gets no prompt.
function _talkak_prompt
    # Not fish's own handlers, which greet the user and change the terminal's modes.
    for hook in (functions --handlers | string replace --regex --filter '^fish_prompt (?!_*fish_)' '')
        $hook
    end
    _talkak_first
end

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

# An alias to a full path would pass the shim by, and so would a function that first puts the real agent on PATH.
for name in @AGENTS@
    set -l lead '(^\s+|; )((?:(?:\S+=\S*|env|command) )*)'
    set -l shim '$$TALKAK_SHIMS/'$name
    functions --query $name
    and functions $name |
        string replace --regex -- $lead'([^\s=]+/'$name'["\']?)( .*\$argv.*)' '$1TALKAK_REAL=$3 $2'$shim'$4' |
        string replace --regex -- $lead$name'( \$argv\b)' '$1$2'$shim'$3' | source
end
