from talkak.actors.runtime.hook_files import remove_hook_files


def test_only_the_files_of_an_erased_session_go(tmp_path):
    files = {
        "hook": '{"session_id": "s1"}',
        "launch": '{"session":"s1"}',
        "cut off": '{"session_id":"s1","prompt":"half',
        "other": '{"session_id": "s2", "prompt": "s1"}',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    remove_hook_files(tmp_path, {"s1"})
    assert [path.name for path in tmp_path.iterdir()] == ["other"]
