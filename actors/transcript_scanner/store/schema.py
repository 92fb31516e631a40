"""The tables of record.sqlite."""

QUARTER = 900  # every time zone's midnight falls on a quarter of an hour
IDS_PER_SECOND = 1024
NAMELESS_OPENED_AT = 2**33  # marks a session whose name a repair could not recover; any other is senior to it

SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('record', lower(hex(randomblob(8))));

-- Every project that was ever seen, so that a removed one can still be named.
CREATE TABLE projects (id TEXT PRIMARY KEY, name TEXT NOT NULL, removed INTEGER NOT NULL) WITHOUT ROWID;

-- A row whose agent is '' is no session: it holds a project's facts.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,  -- the agent's own id
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    cwd TEXT NOT NULL,
    scope INTEGER NOT NULL,  -- shared by the sessions of one agent and folder; the index filters on it
    opened_at REAL NOT NULL,  -- this and the next tell an original from its forks
    written_at REAL NOT NULL,
    transcript TEXT NOT NULL DEFAULT '',
    pane TEXT,
    parent TEXT,
    headless INTEGER NOT NULL DEFAULT 0,
    started_at REAL NOT NULL DEFAULT 0,
    ended_at REAL NOT NULL DEFAULT 0,
    prompts INTEGER NOT NULL DEFAULT 0,
    entries INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sessions_by_project ON sessions (project, agent, scope);
CREATE INDEX sessions_by_end ON sessions (ended_at);

CREATE TABLE entries (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE,  -- `at` times 1024, or the next that was free
    key INTEGER NOT NULL UNIQUE,  -- a hash of the agent's id for it, which forks repeat
    session INTEGER NOT NULL,
    at REAL NOT NULL,
    ended_at REAL,
    kind TEXT NOT NULL,
    outcome TEXT,
    exit_code INTEGER,
    final INTEGER NOT NULL,
    waits INTEGER NOT NULL,  -- a question, a plan or a decision
    looks INTEGER NOT NULL,  -- a command that only reads
    subagent TEXT,
    folder TEXT,  -- where a command ran, if not in the session's
    tool TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX entries_by_session ON entries (session, id, kind, at, outcome, waits, looks, subagent);
CREATE INDEX edits_by_path ON entries (path, id) WHERE kind = 'edit';

-- The entries that a fork repeats from another session.
CREATE TABLE inherited (session INTEGER, entry INTEGER, PRIMARY KEY (session, entry)) WITHOUT ROWID;

-- The entries that are commits, nodes and decisions.
CREATE TABLE facts (entry INTEGER PRIMARY KEY, ref TEXT NOT NULL, session TEXT);
CREATE INDEX facts_by_session ON facts (session) WHERE session IS NOT NULL;

-- Its rowid is the entry's id, so matches come out in the order of time.
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000), ('automerge', 8);

-- One row for each response of a model.
CREATE TABLE responses (
    key INTEGER NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    at REAL NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL
);
CREATE INDEX responses_by_session ON responses (session, at);

-- Sums for each session and quarter of an hour; `at` is the quarter's start.
CREATE TABLE token_sums (
    session INTEGER, at INTEGER, model TEXT, input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER,
    PRIMARY KEY (session, at, model)
) WITHOUT ROWID;
CREATE TABLE entry_sums (
    session INTEGER, at INTEGER, entries INTEGER, prompts INTEGER, replies INTEGER, commands INTEGER, edits INTEGER,
    reads INTEGER, tools INTEGER, failed INTEGER, declined INTEGER, waits INTEGER, looks INTEGER,
    PRIMARY KEY (session, at)
) WITHOUT ROWID;

-- Every transcript that was looked at. One that is not granted leaves only its folder and hashes, and has no bookmark.
CREATE TABLE files (
    path INTEGER NOT NULL UNIQUE,  -- hashed
    stamp INTEGER,  -- a hash of its size, time and inode when it was last dealt with in full
    cwd TEXT NOT NULL,
    session INTEGER NOT NULL,  -- its name, hashed
    bookmark TEXT
);
CREATE TABLE skipped (
    path BLOB, reason TEXT, session INTEGER NOT NULL, lines INTEGER NOT NULL, PRIMARY KEY (path, reason)
) WITHOUT ROWID;
"""

# Of erased.sqlite: the keys of erased entries and responses, so that no fork brings them back.
ERASED_SCHEMA = "CREATE TABLE erased (key INTEGER PRIMARY KEY)"
KEYS_LOST = 0  # stored as an erased key, it tells that a repair lost some of the others
