"""What is searched for: weighted terms, a time, and filters."""

from spaces.search.query.parsing import ASKS, Query, check_query

__all__ = ["ASKS", "Query", "check_query"]
