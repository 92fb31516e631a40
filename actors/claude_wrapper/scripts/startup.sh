# For bash and zsh, after the user's own start-up files: the shims stay first on PATH whatever those do.
_talkak_first() {
    local code=$? rest=":$PATH:" name text word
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
    # An alias to a full path, as some installers write, would pass the shim by.
    for name in @AGENTS@; do
        if [ -n "${ZSH_VERSION-}" ]; then text=${aliases[$name]-}; else text=${BASH_ALIASES[$name]-}; fi
        word=${text%% *}
        case $word in
            *=*) ;;
            */"$name" | */"$name"[\"\']) alias "$name=TALKAK_REAL=$word $name${text#"$word"}" ;;
        esac
    done
    return $code
}
