"""The files that an import reads: on disk, piped or in zips, and their text."""
