"""Judges the name of a variable, setting, header or option: does it hold a secret?"""

from functools import lru_cache

from talkak.actors.common.masking.words import Odds, parts, word_set

# Every name that `odds_of` rates above LOW holds one of these.
KEYWORDS = ("pass", "pw", "secret", "token", "key", "cred", "salt", "auth", "dsn", "_pat", "psk", "session", "비밀번호")

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "secret", "apikey", "apitoken", "authtoken", "secretkey")
_COMPOUNDS = word_set("accesskey accesstoken dbpass keypass masterauth psk requirepass sshpass storepass bindpw rootpw")
# These hold a secret if a word of `_OWNERS` comes before them, and may if another does.
_MAYBE = word_set("auth cred credential credentials creds dsn key keys pass pat pw pwd salt token tokens")
_OWNERS = word_set(
    "access account admin api app auth basic bearer bot client database db deploy encryption ftp jwt ldap license mail "
    "master mysql oauth personal pg postgres private redis refresh root secret service session shared signing smtp "
    "subscription user webhook"
)
_NO_OWNERS = word_set(
    "ask bos by cache cancel cancellation change cls confirm continuation csrf design eos first forgot foreign has "
    "hash hot id idempotency invalid is last lookup mask max meta min missing next no num object pad page partition "
    "prev primary pub public publishable query range render require reset row second sep short show sort storage "
    "test tests action creation export import lock request s starting total translation "
    "unique unk update use with wrong"
)
# After the word that names a secret, these say which one, and `_ABOUT` that the value only describes it.
_WHICH = word_set("b backup base data dev development hex live local new old plain prod production staging test value")
_ABOUT = word_set(
    "age algorithm alias arn attr bits class code column command count date dir domain enabled encoding endpoint env "
    "error expiration expires expiry field file filename fingerprint format hash hasher hashers header help hint host "
    "id ids index issuer kind label len length lifetime limit list location log manager message method mode model "
    "name names param path pattern policy prefix prompt provider re ref regex region route scope seconds sha size "
    "source status store strategy suffix text time timeout title ttl type uri url user username var version"
)


@lru_cache(maxsize=1024)
def odds_of(name: str) -> Odds:
    if "비밀번호" in name:
        return Odds.FAIR
    words = parts(name)
    while len(words) > 1 and words[-1] in _WHICH:
        words.pop()
    if not words or words[-1] in _ABOUT:
        return Odds.NONE
    place = next((n for n in reversed(range(len(words))) if _names_a_secret(words[n])), None)
    if place is None:
        return Odds.LOW if {"api", "access", "session", "sessionid"}.intersection(words[-1:]) else Odds.NONE
    odds = _odds_of_word(words[place], words[place - 1] if place else "", name.isupper())
    return odds if place == len(words) - 1 else min(odds, Odds.FAIR if name.isupper() else Odds.LOW)


def _names_a_secret(word: str) -> bool:
    return word in _MAYBE or word in _COMPOUNDS or (word.endswith((*_PASSWORDS, "token", "key")) and word != "nopasswd")


def _odds_of_word(word: str, before: str, upper: bool) -> Odds:
    if word.endswith(_PASSWORDS) or word in _COMPOUNDS:
        return Odds.FAIR if before in _NO_OWNERS else Odds.HIGH
    if word not in _MAYBE:  # `hotkey` or `vaulttoken`
        return Odds.LOW if word not in ("pubkey", "publickey") else Odds.NONE
    if word == "pat":  # a personal access token, or else a pattern
        return Odds.FAIR if before in ("gh", "github", "gitlab", "azure", "devops") else Odds.LOW
    if before in _NO_OWNERS:
        return Odds.LOW if before == "test" else Odds.NONE
    if word in ("key", "keys", "tokens", "auth", "dsn") and not upper and before not in _OWNERS:
        return Odds.LOW
    if word in ("key", "token", "pass", "pw", "pwd") and (before in _OWNERS or (upper and word == "token")):
        return Odds.HIGH
    if upper and before and word in ("pass", "pw", "pwd"):
        return Odds.HIGH
    return Odds.LOW if word == "key" and not before else Odds.FAIR
