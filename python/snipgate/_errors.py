"""The exceptions of the package. A denied snippet or a failed run is a result instead."""


class Error(Exception):
    """The base of the others."""


class PolicyError(Error, ValueError):
    """There is no such profile, or the policy's file cannot be loaded."""


class InputError(Error, ValueError):
    """An input, a file or a limit cannot be used. No snippet has started."""


class NoCodeError(Error, ValueError):
    """A reply holds no whole block of Python. The message is worded for the model."""


class UnavailableError(Error, RuntimeError):
    """The sandbox or the interpreter cannot be started, or the `Sandbox` is closed."""
