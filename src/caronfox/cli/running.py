"""The flags that say how a command runs. Each class adds one to the class before it."""

from dataclasses import dataclass
from typing import Any

from cyclopts import Group, Parameter

_flags = Parameter(name="*", group=Group("Running", sort_key=20))


@_flags
@dataclass(kw_only=True)
class SeedOptions:
    """For a command with a random result.

    Attributes:
        seed: Fixes the result. By default a new one is drawn and recorded.
        json: Print one JSON object.
    """

    seed: int | None = None
    json: bool = False

    def keywords(self) -> dict[str, Any]:
        """The library's arguments of the same names."""
        return {name: value for name, value in vars(self).items() if name != "json"}


@_flags
@dataclass(kw_only=True)
class ThreadOptions(SeedOptions):
    """For one that works in parallel.

    Attributes:
        threads: How many to use; by default, one for each core.
    """

    threads: int | None = None


@_flags
@dataclass(kw_only=True)
class ClusterOptions(ThreadOptions):
    """For one that can work on other machines.

    Attributes:
        scheduler: Work on the Dask cluster at this address, such as tcp://HOST:8786.
    """

    scheduler: str | None = None
