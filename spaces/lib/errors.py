"""The errors that services raise. Their messages are for the user, and say what to do."""


class AppError(Exception):
    """A request that cannot be carried out as it stands."""

    status = 400


class NotFoundError(AppError):
    status = 404


class ForbiddenError(AppError):
    status = 403


class StaleError(AppError):
    """The request was based on a version that is no longer the current one."""


class StorageError(AppError):
    status = 503
