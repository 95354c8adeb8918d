"""The errors and the warning that the library raises."""


class CaronFoxError(ValueError):
    """Bad input. The message names the cause, and the command line prints it as it is."""


class ReadError(CaronFoxError):
    """A file is missing, damaged or ambiguous."""


class TooLargeError(CaronFoxError):
    """The work would not fit in memory or on the disk."""


class CaronFoxWarning(UserWarning):
    """A result that needs care, such as a fit that has not converged."""
