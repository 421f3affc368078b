"""Where a hook's report goes."""

from argparse import Namespace
from pathlib import Path

from mcpbridge.hooks.client.failures import LastingError
from mcpbridge.hooks.client.reports import Reply, Report
from mcpbridge.hooks.client.spool import Address, Spool, SpooledTurn


class Destination:
    def __init__(self, folder: Path, address: Address) -> None:
        """`folder` holds its spool and its sessions' marks. `address` is spooled with each turn."""
        self.folder = folder
        self.record_folder = folder  # where `connect` records its connections
        self.address = address
        self.spool = Spool(folder)

    def check(self) -> None:
        """Raise LastingError if nothing may be kept for it."""

    def deliver(self, report: Report, turn: SpooledTurn | None) -> Reply:
        """Hand over a report, after the turns that wait. Its own `turn` leaves the spool once it is stored."""
        raise NotImplementedError


class DataFolder(Destination):
    def __init__(self, folder: Path, options: Namespace) -> None:
        super().__init__(folder, {"space": options.space, "user": options.user})

    def check(self) -> None:
        if not self.folder.is_dir():
            raise LastingError(
                f"The data folder {self.folder} is gone, so nothing is recorded or recalled. "
                "Put it back, or take Xingxi's hooks out of this agent's settings."
            )
