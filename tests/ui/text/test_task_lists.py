import pytest

from talkak.ui.text.task_lists import is_list, list_items


@pytest.mark.parametrize(
    ("text", "listed", "items"),
    [
        (
            "## API\n- One\n\n  more\n## CSS\n- Two\n\nNo SQL.",
            True,
            ["One\nmore\nThis is from the list “API”.\nNo SQL.", "Two\nThis is from the list “CSS”.\nNo SQL."],
        ),
        ("\ufeff\r\n- [ ] One\r\n- [x] Done\r\n* Two\r\n", True, ["One", "Two"]),
        ("  1. One\n     - a step\n     more\n  2) Two", True, ["One\n- a step\nmore", "Two"]),
        ("•\u00a0One\n•\tTwo", True, ["One", "Two"]),
        ("In the cart:\n- One\n- Two", False, ["One\nIn the cart:", "Two\nIn the cart:"]),
        ("One\n\n--two", False, ["One", "--two"]),
        ("- Only", False, ["Only"]),
    ],
)
def test_a_pasted_list_is_split_and_a_prompt_with_steps_is_not(text, listed, items):
    assert (is_list(text), list_items(text)) == (listed, items)
