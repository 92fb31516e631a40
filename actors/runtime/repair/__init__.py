"""Repairs a damaged SQLite store: every readable row goes into a new file, and what is derived is made again."""
