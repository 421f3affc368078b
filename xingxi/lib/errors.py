"""The errors, where programs written against Xingxi import them. The project itself uses `spaces.lib.errors`."""

from spaces.db.faults import storage_error
from spaces.lib.errors import AppError, NotFoundError, StaleError, StorageError

__all__ = ["AppError", "NotFoundError", "StaleError", "StorageError", "storage_error"]
