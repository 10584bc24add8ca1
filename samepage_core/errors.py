class Refused(Exception):
    """Input or a request that cannot be honoured. The message is a sentence fit to show the user."""

    status = 422


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class TooLarge(Refused):
    status = 413


class TooFast(Refused):
    status = 429

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(Refused):
    status = 503
