# fish reads this only if the start-up files of bash or zsh have started it. It then starts again as a pane's fish does.
set -l replaced (string match -- "* $fish_pid" "$TALKAK_SHELL")
if set -q TALKAK_SHELL; and begin; test -n "$replaced"; or status is-interactive; end
    set -l run
    if test -n "$TALKAK_COMMAND"
        test -n "$replaced"; or exec true # the shell that waits for this one runs the command
        set run -c "_talkak_prompt; $TALKAK_COMMAND"
    end
    status is-login; and set -p run -l

    set -l own (string replace --regex '/bin$' /shell -- $TALKAK_SHIMS)
    set -gx XDG_DATA_DIRS (string replace -- "$own:" "" (string join : -- $XDG_DATA_DIRS))
    test "$XDG_DATA_DIRS" = @DATAFOLDERS@; and set -e XDG_DATA_DIRS
    if test "$ZDOTDIR" = "$own"
        test -n "$TALKAK_USER_ZDOTDIR"; and set -gx ZDOTDIR $TALKAK_USER_ZDOTDIR; or set -e ZDOTDIR
    end
    for name in TALKAK_SHELL TALKAK_COMMAND TALKAK_USER_ZDOTDIR
        set -e $name
    end
    set -l program (status fish-path)
    exec $program -i -C 'source $TALKAK_SHIMS/../shell/startup.fish' $run
end
