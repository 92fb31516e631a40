"""Secrets on the command lines of programs that take them in a short option or by position."""

from talkak.actors.common.masking.rule import MaskingRule
from talkak.actors.common.masking.values import value_after, value_in_group
from talkak.actors.common.masking.words import Odds

_GAP = r"(?:[ \t]|\\\r?\n[+-]?)+"
_WORD = r"""(?:[^\s;&|<>'"`\\]|\\.|'[^'\n]*'|"[^"\n]*")+"""
_ARGUMENTS = rf"(?:{_GAP}{_WORD})*?{_GAP}"  # of the same command
_OPTIONS = rf"(?:{_GAP}-{_WORD})*{_GAP}"
_USER = r"""\\?["']?[^\s:;&|'"]*"""
_SPACED = r"(?:[ \t]+|=)?"
_LISTED = r"""["'](?:, ?["'][^"'\n]*["'])*?, ?["']"""
_LOGINS = "docker podman nerdctl buildah skopeo oras crane helm regctl az oc cf fly argocd nuget"

# The programs -> what stands between their name and the secret.
_BEFORE_SECRET = {
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh mariadb mariadb-dump mariadb-admin mycli": (
        rf"{_ARGUMENTS}-p"
    ),
    "mysqladmin nmcli": rf"{_ARGUMENTS}(?:password|wifi-sec\.psk){_GAP}",
    _LOGINS: rf"{_ARGUMENTS}login{_ARGUMENTS}-p{_SPACED}",
    "sshpass": rf"{_OPTIONS}-p{_SPACED}",
    "redis-cli valkey-cli keydb-cli": rf"{_ARGUMENTS}(?:-a|AUTH|auth|(?i:config set requirepass)){_GAP}",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell twine": (
        rf"{_ARGUMENTS}-p{_SPACED}"
    ),
    "sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool zip unzip ssh-keygen": rf"{_ARGUMENTS}-P{_SPACED}",
    "ssh-keygen": rf"{_ARGUMENTS}-N{_SPACED}",
    "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami add-generic-password add-internet-password": (
        rf"{_ARGUMENTS}-w{_SPACED}"
    ),
    "unlock-keychain create-keychain useradd usermod": rf"{_ARGUMENTS}-p{_GAP}",
    "7z 7za 7zz rar unrar": rf"{_ARGUMENTS}-p",
    "openssl": rf"{_ARGUMENTS}-k{_GAP}",
    "curl": rf"{_ARGUMENTS}(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user){_SPACED}{_USER}:",
    "http https xh": rf"{_ARGUMENTS}(?:-a|--auth){_SPACED}{_USER}:",
    "smbclient rpcclient": rf"""{_ARGUMENTS}(?:-U|--user){_SPACED}["']?[^\s%]*%""",
    "lftp": rf"""{_ARGUMENTS}-u{_SPACED}["']?[^\s,]*,""",
    "htpasswd": rf"{_GAP}(?:-\w*(?:n\w*b|b\w*n)\w*|-\w*b\w*{_OPTIONS}{_WORD}){_OPTIONS}{_WORD}{_GAP}",
    "rabbitmqctl": rf"{_GAP}(?:add_user|change_password){_GAP}{_WORD}{_GAP}",
    "wpa_passphrase": rf"{_GAP}{_WORD}{_GAP}",
    "gh": rf"{_GAP}secret{_GAP}set{_ARGUMENTS}(?:-b|--body){_SPACED}",
    "keyvault put-parameter create-secret put-secret-value": rf"{_ARGUMENTS}--(?:value|secret-string){_SPACED}",
    "nuget": rf"{_ARGUMENTS}-k{_GAP}",
    "poetry": rf"{_GAP}config{_GAP}(?:pypi-token\.{_WORD}|http-basic\.{_WORD}{_GAP}{_WORD}){_GAP}",
    "mc": rf"{_GAP}alias{_GAP}set(?:{_GAP}{_WORD}){{3}}{_GAP}",
    "vercel": rf"{_ARGUMENTS}-t{_GAP}",
    "ConvertTo-SecureString": rf"{_GAP}(?:-String{_GAP})?",
    "net": rf"{_GAP}user{_GAP}{_WORD}{_GAP}",
    "ngrok": rf"{_ARGUMENTS}(?:add-)?authtoken{_GAP}",
}
# For programs whose names alone are too common to be keywords.
_KEYWORDS = {"gh": "gh secret", "mc": "mc alias", "net": "net user", "http": "http -", "https": "https -", "xh": "xh -"}

_READS_PASSWORD = (
    r"(?:[^\n;&|]*(?:--password-stdin|--with-token|--passphrase-fd|--stdin)"
    r"|sudo -\w*S(?: +[^ bsz]| +(?:[bsz][^ah]|bash -c|sh -c))|gh secret set"
    r"|(?:npx )?wrangler secret put|docker secret create|kinit)"
)
_ECHOED = r"""\b(?:echo|printf)(?: -\w+| '%s\\?n?'| "%s\\?n?")* """


def _rule(programs: list[str], between: str) -> MaskingRule:
    keywords = [f"{program} " for program in programs] if len(programs) > 1 else programs
    if "login" in between:
        keywords = [" login"]
    keywords = [_KEYWORDS.get(keyword.strip(), keyword) for keyword in keywords]
    start = r"(?:(?m:^)-?|[^\w.-]|\d-|\\n)"  # also after the mark of a diff, or what grep puts first
    return MaskingRule(keywords, rf"{start}(?:{'|'.join(programs)})(?:\.exe)?{between}", value_after(Odds.HIGH))


RULES = [
    *(_rule(programs.split(), between) for programs, between in _BEFORE_SECRET.items()),
    MaskingRule(["pass:"], r"""-(?:pass(?:in|out|word)?)[ =]["']?pass:""", value_after(Odds.HIGH)),
    MaskingRule(["vault login"], rf"vault login{_OPTIONS}", value_after(Odds.FAIR)),
    # As lists of arguments, in code and in Compose files.
    MaskingRule(['"-p', "'-p"], rf"""(?:mysql\w*|mariadb[\w-]*){_LISTED}-p([^"'\n]+)""", value_in_group(Odds.HIGH)),
    MaskingRule(
        ["redis-cli", "sshpass"], rf"""(?:redis-cli{_LISTED}-a|sshpass{_LISTED}-p)["'], ?""", value_after(Odds.HIGH)
    ),
    MaskingRule(
        ["password", "secret", "token"],
        rf"""{_ECHOED}(?:'([^'\n]+)'|"([^"\n]+)"|([^\s;&|<>'"]+)) *> *\S*(?:password|secret|token)(?:\.txt)?(?:\s|$)""",
        value_in_group(Odds.FAIR),
    ),
    MaskingRule(
        ["sqlplus", "expdp", "impdp", "oracle:thin:"],
        r"(?:(?:sqlplus|expdp|impdp)(?: -\w+)* |oracle:thin:)\w+/([^\s@;&|'\"]+)",
        value_in_group(Odds.HIGH),
    ),
    MaskingRule(
        ["stdin", "--with-token", "--passphrase-fd", "sudo -", "secret ", "kinit"],
        rf"""{_ECHOED}(?:'([^'\n]+)'|"([^"\n]+)"|([^\s;&|<>'"]+)) *\| *{_READS_PASSWORD}""",
        value_in_group(Odds.HIGH),
    ),
    MaskingRule(["<<<"], r"(?:--password-stdin|--with-token|sudo -\w*S)[^\n;&|<]*<<< *", value_after(Odds.HIGH)),
    MaskingRule(
        ["chpasswd"], rf"""{_ECHOED}["']?\w+:([^\s'"]+)["']? *\| *(?:sudo )?chpasswd""", value_in_group(Odds.HIGH)
    ),
]
