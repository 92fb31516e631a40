import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.proto import config
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.settings.tasks import TaskSettings
from tests.support.strategies import json_values


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path)


def test_a_project_overrides_the_general_value_in_a_file_saved_by_notepad(home):
    text = '[tasks]\r\nsetup = "make"\r\n[projects."내 가게".tasks]\r\nsetup = "npm ci"\r\n'
    home.config_file.write_text(text, encoding="utf-8-sig")
    config.check(home)
    assert config.load(home, TaskSettings, ["other"]).setup == "make"
    assert config.load(home, TaskSettings, ["내 가게"]).setup == "npm ci"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# setpu = 1\n[tasks]\n\nsetpu = 'x'\n", "line 4: tasks.setpu: no such key; choose from setup"),
        (
            b"[tasks]\nsetup = 'a'\n[projects.shop.tasks]\nsetup = 3\n",
            "line 4: projects.shop.tasks.setup: Input should",
        ),
        (b"\n[taks]\n", "line 2: taks: no such table"),
        (b"[projects.shop.health]\n", "line 1: projects.shop.health: no such table"),
        (b"tasks = 3\n", "line 1: tasks: should be a table"),
        (b"[tasks]\nsetup = make\n", "line 2"),
        ("[tasks]".encode("utf-16"), "Save it as UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 2**21, "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_names_its_key_and_line(home, content, message):
    home.config_file.write_bytes(content)
    with pytest.raises(Invalid) as raised:
        config.check(home)
    assert message in str(raised.value)


KEYS = [(table, key) for table, section in config.sections().items() for key in section.model_fields]


@given(json_values, st.integers(0, 3))
def test_any_value_of_any_key_is_taken_or_named_with_its_line(tmp_path_factory, value, blank_lines):
    home = Home.at(tmp_path_factory.mktemp("config"))
    for table, key in KEYS:
        written = json.dumps(value, ensure_ascii=False, separators=(", ", " = "))
        home.config_file.write_text(f"[{table}]\n" + "\n" * blank_lines + f"{key} = {written}\n")
        try:
            config.check(home)
        except Invalid as error:
            assert f"line {blank_lines + 2}" in str(error)
