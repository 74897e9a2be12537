"""One package for each kind of source. The gateway finds them through entry points."""
