"""What the name of a file, folder or database tells of its worth."""

import re

# Tools make these again, so nothing in them is looked at.
_REBUILT = """node_modules bower_components __pycache__ __pypackages__ .venv venv .tox .nox .eggs .hypothesis .cache
    .next .nuxt .output .svelte-kit .astro .angular .turbo .vite .docusaurus .expo .gradle .dart_tool .terraform .build
    .nyc_output .pnpm-store .stack-work .cxx _build _site zig-out DerivedData Pods CMakeFiles htmlcov
    dist-newstyle storybook-static playwright-report test-results TestResults"""
_REBUILT_NAMES = frozenset(_REBUILT.split())
_REBUILT_PATTERN = r".*\.(egg-info|dist-info|dSYM|xcresult)|\..*[-_]cache|(\.?venv|dist|cmake-build)[-_].*"
# Where git ignores these, they hold output. They may hold a repo too, or be source.
_OUTPUT = """out bin obj lib libs pkg deps _deps vendor gen generated __generated__ coverage cache caches log logs site
    public release debug artifacts reports screenshots env .husky .idea .wrangler .vercel .netlify .serverless .yarn"""
_OUTPUT_NAMES = frozenset(_OUTPUT.split())
_LEFTOVER = (
    r"(?i).*\.(py[cod]|o|a|d|so|dylib|dll|exe|class|jar|wasm|whl|vsix|map|log|tmp|temp|pid|sock|lock|swp|orig|rej|out"
    r"|prof|profraw|test|tsbuildinfo|aux|toc|(db|sqlite3?)-shm)|\.DS_Store|Thumbs\.db|\.coverage.*|coverage\.\w+"
    r"|next-env\.d\.ts|package-lock\.json|\.git(keep|ignore)"
)
_TRIAL = r"(?i)(?<![a-z])(tests?|testing|testdb|te?mp|scratch|dummy|smoke|e2e|fixtures?|cache|repro|bench)(?![a-z])"
_DATA_FILE = r"(?i)\.env(\.(?!example|sample|template|dist|bak)[\w.*]+|\*|rc)?|.*\.(db|sqlite3?|duckdb|tfstate|pem)\*?"
_DATA_FOLDER = r"(?i)\.?(.*[-_]|pg)?(data|datasets?|db|databases?|uploads|backups?|dumps|secrets|volumes|recordings)"
_HOME_CACHES = """.cache Library/Caches Library/Developer/Xcode/DerivedData .npm/_cacache .npm/_npx .gradle/caches
    .cargo/registry .bun/install/cache go/pkg/mod .m2/repository .nuget/packages .ivy2/cache .pub-cache"""


def is_rebuilt(path: str, *, in_project: bool = True) -> bool:
    """Outside a project, a `build` may hold checkouts, and a `dist` may be what a server serves."""
    return any(
        name in _REBUILT_NAMES
        or (in_project and name in ("build", "dist", "target"))
        or re.fullmatch(_REBUILT_PATTERN, name)
        for name in path.split("/")
    )


def is_leftover(path: str) -> bool:
    return bool(re.fullmatch(_LEFTOVER, path.rpartition("/")[2]))


def is_output(path: str) -> bool:
    """For a file that git ignores, by its path from the project's root."""
    *folders, name = path.split("/")
    if is_leftover(name) or any(re.fullmatch(r"\.?(te?mp|scratch)([-_].*)?|build[-_].*", one) for one in folders):
        return True
    if re.fullmatch(_DATA_FILE, name):
        return is_trial(path)
    if re.search(r"(^|/)priv/static/assets/", path):
        return True
    return not is_data_folder("/".join(folders)) and any(folder.lower() in _OUTPUT_NAMES for folder in folders)


def is_lockfile(path: str) -> bool:
    return path.endswith((".lock", "-lock.json", "-lock.yaml", ".lockb", "go.sum"))


def is_trial(name: str) -> bool:
    return bool(re.search(_TRIAL, name))


def is_data_file(path: str) -> bool:
    return bool(re.fullmatch(_DATA_FILE, path.rpartition("/")[2])) and not is_trial(path)


def is_data_folder(path: str) -> bool:
    """Only near the top: further down, and in `src`, such a name is that of source code."""
    top = path.split("/")[: 4 if path.startswith(("storage/", "var/")) else 2]
    return top[0] not in ("src", "lib") and any(re.fullmatch(_DATA_FOLDER, name) for name in top) and not is_trial(path)


def caches_in(home: str) -> list[str]:
    return [f"{home}/{folder}" for folder in _HOME_CACHES.split()]
