"""The one error that users are meant to see."""


class InputError(ValueError):
    """Wrong usage or input. The message names the file, the place, the cause and the fix."""
