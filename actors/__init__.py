"""One package for each supervised process, and the code that they share."""
