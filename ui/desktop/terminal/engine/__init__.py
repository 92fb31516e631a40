"""The adapter to libghostty-vt. Its C API is unstable, so nothing outside this package sees it."""
