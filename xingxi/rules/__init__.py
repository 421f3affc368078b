"""Rules files, both ways: CLAUDE.md, AGENTS.md and their like."""
