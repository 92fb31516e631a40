"""The tables of checkpoints.sqlite. A file's version is an entry, as `content.entries` describes it."""

FILE_NAME = "checkpoints.sqlite"
MIGRATIONS = [
    """
CREATE TABLE activity_cursor (number INTEGER NOT NULL, at REAL NOT NULL, since REAL NOT NULL);
CREATE TABLE trees (
    root TEXT PRIMARY KEY, project TEXT NOT NULL,
    content TEXT NOT NULL,  -- empty once it is lost or erased
    known_since REAL NOT NULL, scanned_at REAL NOT NULL,
    erased_at REAL NOT NULL DEFAULT 0  -- up to then, only the versions that a turn or an undo names are kept
) WITHOUT ROWID;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, root TEXT NOT NULL, path BLOB NOT NULL,
    old TEXT NOT NULL, new TEXT NOT NULL, at REAL NOT NULL, earliest REAL NOT NULL, written_at REAL NOT NULL,
    unwatched_since REAL, by_rules INTEGER NOT NULL, turn INTEGER, undo INTEGER,
    left_by_undo INTEGER NOT NULL DEFAULT 0,
    decided INTEGER NOT NULL DEFAULT 0  -- `turn` holds, unless another tool of that time is told of
);
CREATE INDEX changes_by_time ON changes (root, at);
CREATE INDEX changes_by_turn ON changes (turn) WHERE turn IS NOT NULL;
CREATE INDEX changes_unwatched ON changes (root, unwatched_since) WHERE unwatched_since IS NOT NULL;
CREATE INDEX changes_undecided ON changes (id) WHERE NOT decided;
CREATE TABLE suspects (turn INTEGER NOT NULL, change INTEGER NOT NULL, PRIMARY KEY (turn, change)) WITHOUT ROWID;
CREATE INDEX suspects_by_change ON suspects (change);
CREATE TABLE permissions (
    root TEXT NOT NULL, path BLOB NOT NULL, permissions INTEGER NOT NULL, PRIMARY KEY (root, path)
) WITHOUT ROWID;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, pane TEXT NOT NULL, number INTEGER NOT NULL, project TEXT NOT NULL,
    agent TEXT NOT NULL, session TEXT NOT NULL, root TEXT NOT NULL, at REAL NOT NULL, ended_at REAL,
    prompt TEXT NOT NULL,  -- as JSON
    known_since REAL,  -- that of its tree when it began; null until the tree has a checkpoint
    expired INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX turns_by_pane ON turns (pane, number);
CREATE INDEX turns_by_session ON turns (session);
CREATE TABLE tools (
    id INTEGER PRIMARY KEY, turn INTEGER, pane TEXT NOT NULL, call TEXT NOT NULL, root TEXT NOT NULL,
    began REAL NOT NULL, ended REAL, reach TEXT NOT NULL, reaching_from REAL NOT NULL, moves INTEGER NOT NULL,
    paths TEXT NOT NULL, names TEXT NOT NULL  -- both as JSON
);
CREATE INDEX tools_by_end ON tools (ended);
CREATE INDEX tools_by_turn ON tools (turn, call);
CREATE TABLE undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT, pane TEXT NOT NULL, project TEXT NOT NULL, at REAL NOT NULL,
    redoes INTEGER,  -- the undo that it takes back
    done INTEGER NOT NULL DEFAULT 0,
    covers TEXT NOT NULL, leaves TEXT NOT NULL  -- as JSON: the ids of its changes, and those of them that it leaves
);
CREATE TABLE undo_steps (
    undo INTEGER NOT NULL, root TEXT NOT NULL, path BLOB NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL,
    PRIMARY KEY (undo, root, path)
) WITHOUT ROWID
"""
]
