"""A question as weighted terms. Nothing in it is syntax: quotes, brackets and AND are only text."""

from spaces.search.query.parsing import ASKS, Query, check_query

__all__ = ["ASKS", "Query", "check_query"]
