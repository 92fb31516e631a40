def test_panes_are_arranged_from_the_command_line(talkak):
    project, other = talkak.project(), talkak.project()

    def new(*options):
        return talkak.json("pane", "new", "--project", project.name, *options, "--", "cat")["id"]

    def stored():
        return talkak.json("project", "list")[0]

    first = new()
    assert "alone" in talkak.fails("pane", "resize", first, 30)
    second, third = new("--beside", first, "--side", "left"), new("--beside", first, "--side", "below")
    talkak.run("pane", "resize", third, 25)
    column = {"direction": "column", "children": [first, third], "weights": [0.75, 0.25]}
    assert stored()["layout"] == {"direction": "row", "children": [second, column], "weights": [0.5, 0.5]}

    talkak.run("pane", "zoom", third)
    assert stored()["zoomed"] == third
    talkak.run("pane", "move", third, "--project", other.name)
    talkak.run("pane", "move", first, "--beside", second, "--side", "swap")
    assert (stored()["layout"]["children"], stored()["zoomed"]) == ([first, second], None)
    assert "still running" in talkak.fails("pane", "reopen", first)
    talkak.run("pane", "close", first)
    assert stored()["layout"] == second


def test_a_secret_in_a_command_reaches_the_program_but_is_not_stored(talkak):
    url = "postgres://app:" + "hunter2hunter2" + "@db/shop"
    pane = talkak.json("pane", "new", "--project", talkak.project().id, "--", "sh", "-c", f"echo {url}; cat")
    talkak.wait_for_text(pane["id"], url)
    assert "hunter2" not in (talkak.home.store("workspace") / "workspace.json").read_text() + str(pane)


def test_a_command_is_not_run_again_with_a_mask_for_its_secret(talkak):
    pane = talkak.json("pane", "new", "--project", talkak.project().id, "--", "true", "--password", "hunter2hunter2")
    assert pane["command"] == ["true", "--password", "[masked]"]
    talkak.wait_for_state(pane["id"], "exited")
    assert "held a secret" in talkak.fails("pane", "reopen", pane["id"], "--", *pane["command"])


def test_a_new_pane_goes_to_the_project_of_the_current_folder(talkak):
    _, here = talkak.project(), talkak.project()
    assert talkak.json("pane", "new", "--", "cat", cwd=here.folders[0])["project"] == here.id
    assert "--project" in talkak.fails("pane", "new")
