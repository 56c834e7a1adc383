"""What a user can cause and mend."""

Finding = tuple[bool, str]  # of a check: whether all is well, and what was found


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
