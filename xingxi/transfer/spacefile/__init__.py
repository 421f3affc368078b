"""The file that carries one space between installations: gzipped JSON Lines, a row a line. See docs/backup.md."""

FORMAT = "xingxi-space"
# Raise it with any change to what a file may hold, so that an older release says why it cannot read one.
VERSION = 2
