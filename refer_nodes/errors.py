"""The one error that a user can cause and mend."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
