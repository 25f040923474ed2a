class UserError(Exception):
    """A problem that the user can put right. The message names the cause in one line and needs no traceback."""


class UnreadableError(UserError):
    """One page or text is past a limit. The others can still be read."""
