"""Shared text cites an excerpt in place of private text. An excerpt is a source, so the app of sources makes it."""

from collections.abc import Callable

from spaces.models import Version

# Given a private version and two offsets, a maker returns the same of the excerpt.
ExcerptMaker = Callable[[Version, int, int], tuple[Version, int, int]]

make_excerpt: ExcerptMaker


def register_maker(maker: ExcerptMaker) -> None:
    global make_excerpt
    make_excerpt = maker
