# Codex's flag for instructions would replace the user's, so its directive is this hook's output.
if [ "$1" = SessionStart ]; then
    payload=$(cat)
    printf %s "$payload" | spool "$1"
    case $payload in
        *'"source":"resume"'* | *'"source":"fork"'*)
            transcript=${payload#*'"transcript_path":"'}
            grep -q dk-summary "${transcript%%'"'*}" && exit 0
            ;;
    esac
    exec cat "${TALKAK_DIRECTIVE:-/dev/null}"
fi
