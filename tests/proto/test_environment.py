import sys

from talkak.proto.host.environment import child_environment


def test_a_child_gets_the_users_variables_and_none_of_talkaks_or_an_agents():
    inherited = {
        "PATH": f"/shims:{sys.prefix}/bin:/home/u/bin:/usr/bin",
        "VIRTUAL_ENV": sys.prefix,
        "TALKAK_SHIMS": "/shims",
        "EDITOR": "vim",
        **dict.fromkeys(["npm_config_prefix", "SUPERVISOR_ENABLED", "TMUX", "CLAUDECODE", "CODEX_THREAD_ID"], "1"),
    }
    env = child_environment({"EXTRA": "x"}, inherited)
    assert set(env) == {"PATH", "TERM", "EDITOR", "EXTRA"}
    assert env["PATH"].startswith("/home/u/bin:/usr/bin:")
    assert sys.prefix not in env["PATH"]
