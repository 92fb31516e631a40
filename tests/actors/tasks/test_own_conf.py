def test_a_copy_of_supervisord_conf_without_the_program_is_named_as_the_cause(instance):
    instance.up("bus")
    assert "[program:tasks]" in instance.run("up").stderr
    assert "[program:tasks]" in instance.run("doctor", check=False).stdout
    assert "Start it with `talkak up`" in instance.fails("task", "list")
