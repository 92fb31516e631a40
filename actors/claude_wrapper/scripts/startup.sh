# For bash and zsh, after the user's own start-up files: the shims stay first on PATH whatever those do.
_talkak_first() {
    local code=$? rest=":$PATH:" name text
    # They may also have left the pane's folder, and a task's agent would then work in another checkout.
    if [ -n "${TALKAK_FOLDER-}" ]; then
        [ . -ef "$TALKAK_FOLDER" ] || builtin cd -- "$TALKAK_FOLDER" || exit
        unset TALKAK_FOLDER
    fi
    case $PATH in
        "$TALKAK_SHIMS":*) ;;
        *)
            rest=${rest//":$TALKAK_SHIMS:"/:}
            PATH=$TALKAK_SHIMS${rest%:}
            ;;
    esac
    # For `bash -lc`, whose profile would put the real agents first again.
    case ${BASH_ENV-} in
        */talkak_bash_env) ;;
        *) export TALKAK_USER_BASH_ENV="${BASH_ENV-}" BASH_ENV="$TALKAK_SHIMS/../shell/talkak_bash_env" ;;
    esac
    # The start-up files have started no other shell, so what would have led that one here can go.
    if [ -n "${TALKAK_SHELL-}" ]; then
        text=${TALKAK_SHIMS%/bin}/shell
        XDG_DATA_DIRS=${XDG_DATA_DIRS/"$text:"/}
        [ "$XDG_DATA_DIRS" != @DATAFOLDERS@ ] || unset XDG_DATA_DIRS
        if [ "${ZDOTDIR-}" = "$text" ]; then
            if [ -n "$TALKAK_USER_ZDOTDIR" ]; then ZDOTDIR=$TALKAK_USER_ZDOTDIR; else unset ZDOTDIR; fi
        fi
        unset TALKAK_SHELL TALKAK_COMMAND TALKAK_USER_ZDOTDIR
        for name in @AGENTS@; do _talkak_mend_function "$name"; done
    fi
    for name in @AGENTS@; do _talkak_mend_alias "$name"; done
    return $code
}

# An alias to a full path, as some installers write, would pass the shim by.
_talkak_mend_alias() {
    local text rest word before=
    if [ -n "${ZSH_VERSION-}" ]; then
        text=${aliases[$1]-}
    elif alias "$1" >/dev/null 2>&1; then
        text=$(alias "$1") && eval "text=${text#*=}"  # bash 3.2 has no BASH_ALIASES
    fi
    rest=${text-}
    while [ -n "$rest" ]; do
        word=${rest%% *}
        case $word in
            TALKAK_REAL=*) return ;;
            *=* | env | command | exec | "") ;;
            */"$1" | */"$1"[\"\']) alias "$1=TALKAK_REAL=$word $before\"\$TALKAK_SHIMS/$1\"${rest#"$word"}"; return ;;
            *) return ;;
        esac
        before="$before$word " rest=${rest#"$word"} rest=${rest# }
    done
}

# So would a function that first loads nvm, which puts the real agent first on PATH.
_talkak_mend_function() {
    local text shim="\"\$TALKAK_SHIMS/$1\"" gap words
    typeset -f "$1" >/dev/null || return 0
    text=$(typeset -f "$1")
    for gap in ' ' $'\t'; do
        for words in '"$@"' '$@'; do text=${text//"$gap$1 $words"/$gap$shim $words}; done
    done
    eval "function $1 ${text#*\(\)}"
}
