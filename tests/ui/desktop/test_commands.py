from talkak.ui.desktop.commands import MOD, WindowCommand, assign_keys
from talkak.ui.desktop.kit.picker import matching
from talkak.ui.desktop.kit.rows import ListRow

COMMANDS = [WindowCommand("new", "New", print, "Mod+T"), WindowCommand("close", "Close", print, ("Mod+W", "F4"))]


def assigned(chosen):
    keys, faults = assign_keys(COMMANDS, chosen)
    return {name: [key.toString() for key in found] for name, found in keys.items()}, faults


def test_a_key_of_the_users_replaces_the_default_and_is_taken_from_its_holder(qapp):
    assert assigned({"new": "mod + w"}) == ({"new": [f"{MOD}+W"], "close": ["F4"]}, [])


def test_an_empty_binding_unbinds(qapp):
    assert assigned({"new": "", "close": []}) == ({"new": [], "close": []}, [])


def test_each_wrong_binding_is_named_and_the_rest_hold(qapp):
    keys, faults = assigned({"nwe": "F1", "new": ["Ctrl+Banana", "F2"], "close": "F2"})
    assert keys == {"new": ["F2"], "close": []}
    assert faults == [
        "there is no command 'nwe'",
        "'Ctrl+Banana' for new is not a key",
        "F2 is given to both new and close",
    ]


def test_the_picker_puts_word_starts_first_and_knows_initials_and_hangul_in_any_form():
    rows = [ListRow(str(n), title) for n, title in enumerate(["Reopen pane", "Open inbox", "Split right", "결제 서버"])]

    def titles(query):
        return [row.title for row in matching(rows, query)]

    assert titles("OPEN") == ["Open inbox", "Reopen pane"]
    assert titles("sr") == titles("right sp") == ["Split right"]
    assert titles("\u1100\u1167\u11af\u110c\u1166") == ["결제 서버"]
    assert titles("zebra") == []
