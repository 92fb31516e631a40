"""`config.toml`. Each module here is one of its tables, has that table's name, and holds one `Section`.

A table under `[projects.NAME]` overrides the same keys for the project with that name or id.
"""
