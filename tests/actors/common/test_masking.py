import random
import string

import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.common.masking import MASK, mask
from talkak.actors.common.masking.rules import rules


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


KEYS = [
    "sk-" + "ant-api03-" + noise(93) + "AA",
    "sk-" + "ant-oat01-" + noise(40),
    "sk-" + "proj-" + noise(58) + "T3Blbk" + "FJ" + noise(58),
    "gh" + "p_" + "a" * 36,
    "AK" + "IA" + noise(16, string.ascii_uppercase),
    "AI" + "za" + noise(35),
    "sk" + "_live_" + noise(24),
    "xo" + "xb-1234567890-1234567890123-" + noise(24),
    "np" + "m_" + noise(36),
    "ey" + "J" + noise(30) + ".ey" + "J" + noise(40) + "." + noise(43),
]
BEGIN, END = (f"-----{word} OPENSSH PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize("frame", ["{}", "use {}, please", "({})", '"{}"', "키는 {}입니다", "{0} {0}"])
def test_a_key_is_masked_wherever_it_stands(key, frame):
    assert mask(frame.format(key)) == frame.format(MASK)


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://app:{}@db:5432/shop",
        "redis://:{}@cache",
        "https://example.com/hook?id=1&access_token={}&page=2",
        "DB_PASSWORD={}\nPORT=80",
        "export STRIPE_SECRET='{}'\r\n",
        '+API_KEY="{}"',
        "PGPASSWORD={} psql",
        "SECRET_KEY_BASE={}",
        "DB_PASS = {}",
        "db_password={}\n",
        "  POSTGRES_PASSWORD: {}\n",
        "  password: {}\n",
        '{{"password": "{}"}}',
        "mysql --password={} shop",
        "psql --password {} shop",
        "deploy --api-key '{}' --now",
    ],
)
@pytest.mark.parametrize("password", ["hunter2", "p@ss!w0rd", "비밀번호12"])
def test_a_password_is_masked_and_its_surroundings_stay(frame, password):
    assert mask(frame.format(password)) == frame.format(MASK)


@pytest.mark.parametrize(
    "frame", [f"{BEGIN}\n{{}}\n{END}", f"{BEGIN}\n{{}}", f"{{}}\n{END}", f"{BEGIN}\n+{{}}\n+{END}"]
)
def test_a_private_key_is_masked_whole_or_in_part(frame):
    assert mask("$ cat id\n" + frame.format(f"{noise(70)}\n{noise(64)}") + "\nok") == f"$ cat id\n{MASK}\nok"


@pytest.mark.parametrize(
    "text",
    [
        "commit " + noise(40, "0123456789abcdef"),
        "MAX_TOKENS=4096 PWD=/srv/app API_KEY=$API_KEY",
        "PASS=12 FAIL=0",
        "def login(password: str, token=None):\n    key = self.base64_encoder.name",
        "connect(user=user, password=password)",
        "http://localhost:8080/users/@me",
        "task-management-dashboard-component",
    ],
)
def test_ordinary_text_stays(text):
    assert mask(text) == text


def test_every_rule_compiles():
    assert len([re2.compile(rule.pattern) for rule in rules()]) > 400


@given(st.text(), st.sampled_from(KEYS))
def test_masking_twice_changes_nothing(text, key):
    once = mask(f"{text} {key} \ud800{text}")
    assert key not in once
    assert mask(once) == once


@pytest.mark.parametrize("text", ["Give --password to be asked", "--token --verbose", "x --token && y", "--token 2>&1"])
def test_a_flag_without_its_value_stays(text):
    assert mask(text) == text
