"""What agents have changed: diffs, branches and collisions. Nothing here changes a checkout."""
