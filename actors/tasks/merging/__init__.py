"""The merge queue: `queue` takes requests, `batch` decides what lands, `building` commits, and `moving` lands it."""
