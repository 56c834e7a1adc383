"""What a user can cause and mend."""

Finding = tuple[bool, str]  # of a check: whether all is well, and what was found


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


def first_line(error: BaseException) -> str:
    """Of a library's error, which may have many, or none."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
