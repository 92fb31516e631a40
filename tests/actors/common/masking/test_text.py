import random
import string
from pathlib import Path

import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.common.masking import MASK, mask, mask_command
from talkak.actors.common.masking.finding import rules


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def cases(name):
    for line in Path(__file__).with_name(name).read_text().splitlines()[1:]:
        text = line.removeprefix("$ ").replace("⏎", "\n")
        yield mask, text
        if line.startswith("$ "):
            yield mask_command, text
            yield from ((mask, sign + text.replace("\n", f"\n{sign}")) for sign in "+-")  # in a script's diff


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


@pytest.mark.parametrize("password", ["hunter2", "Zx9fake8Qw", "p@ss!w0rd", noise(40)])
def test_a_password_is_masked_and_its_surroundings_stay(password):
    wrong = [
        masked
        for masker, frame in cases("secrets.txt")
        if (masked := masker(frame.replace("«»", password))) != frame.replace("«»", MASK)
    ]
    assert wrong == []


def test_ordinary_text_stays():
    assert [masked for masker, text in cases("ordinary.txt") if (masked := masker(text)) != text] == []


@pytest.mark.parametrize(
    ("frame", "password"),
    [
        ("DB_PASSWORD={}\r\n", "비밀번호12"),
        ("SECRET_KEY={}\nDEBUG=1", "django-insecure-7&u(x$1k;Q9)z^2<a"),
        ("SMTP_PASS={}\n", "abcd efgh ijkl mnop"),
        ("PASSWORD='{}'", "pa$$; 1 | $(2)"),
        ('passphrase = "{}"', "correct horse battery staple"),
        ("[db]\npassword = {}\nport = 1", "correct horse battery"),
        ("[db]\npassword = {}", "my_dog_rex"),
        ("db:\n  password: {}\n", "swordfish"),
        ("password: {}", "SuperSecretValue"),
        ("mysql -p{} shop", "root"),
        ("DB_PASSWORD={}", "k9(Lq2)vXw7R"),
        ("  password: {}", "Xy7<kL9>qZ"),
        ("DB_PASSWORD={}", "Xy7`kL9qZ"),
        ('{{"password": "{}"}}', "Xy7`kL9qZ"),
        ("terraform plan -var db_password={} -out a", "blue-horse-lamp"),
        ("Authorization: Bearer {}", "blue-horse-lamp"),
        ("gpg --passphrase {} -d a", "correcthorse"),
        ("DB_PASSWORD={}", "john.smith"),
        ("amqp://guest:{}@host", "S3/cr3t"),
        ("Authorization: Token {}", string.ascii_lowercase),
        ("TOKEN={}; ls", noise(5000)),
        ("git clone https://{}@example.com/a.git", noise(20)),
        ("https://{}:x-oauth-basic@example.com", noise(40, "0123456789abcdef")),
        ('{{"auths": {{"r.example.com": {{"auth": "{}"}}}}}}', noise(30) + "=="),
        ("https://hooks.slack.com/services/T0AAAAAAA/B0AAAAAAA/{}", noise(24)),
        ("https://discord.com/api/webhooks/1234/{}", noise(68)),
        ("https://chat.example.com/hooks/{}", noise(26, string.ascii_lowercase + string.digits)),
        ("https://api.telegram.org/bot123456:{}/sendMessage", noise(20)),
        ("https://a.blob.core.windows.net/b?sv=2020&sig={}&sp=r", noise(40) + "%3D"),
    ],
)
def test_an_unusual_secret_is_masked_whole(frame, password):
    assert mask(frame.format(password)) == mask(frame.format(MASK)) == frame.format(MASK)


def test_a_private_key_in_code_is_masked_between_its_quotes():
    frame = f'key = "{BEGIN}\\n" +\n  "{{}}\\n" +\n  "{{}}\\n" +\n  "{END}"'
    assert mask(frame.format(noise(70), noise(64))) == frame.format(MASK, MASK)


@pytest.mark.parametrize(
    "frame", [f"{BEGIN}\n{{}}\n{END}", f"{BEGIN}\n{{}}", f"{{}}\n{END}", f"{BEGIN}\n+{{}}\n+{END}"]
)
def test_a_private_key_is_masked_whole_or_in_part(frame):
    assert mask("$ cat id\n" + frame.format(f"{noise(70)}\n{noise(64)}") + "\nok") == f"$ cat id\n{MASK}\nok"


def test_every_rule_compiles():
    assert len([re2.compile(rule.pattern) for rule in rules()]) > 400


@given(st.text(), st.sampled_from(KEYS))
def test_masking_twice_changes_nothing(text, key):
    once = mask(f"{text} {key} \ud800{text}")
    assert key not in once
    assert mask(once) == once
