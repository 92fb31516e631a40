"""What ran in a session: each command line as runs, kept until a claim is checked against them."""
