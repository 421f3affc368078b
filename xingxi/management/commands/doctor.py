from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from spaces.lib.acting import unrestricted
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.options import add_json_option
from xingxi.ops import backups, doctor


class Command(ProductCommand):
    help = "Check the installation and the data, with a fix for each finding."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json_option(parser)

    def needs_data(self, options: dict[str, Any]) -> bool:
        return False

    @unrestricted()
    def handle(self, *_args: Any, **options: Any) -> None:
        results = doctor.examine(data_folder())
        findings = []
        lines = [f"Data folder: {data_folder().path}"] if "folder" in results else []
        for check, found in results.items():
            lines += [] if found else [f"ok     {check}"]
            for finding in found:
                level = "fault" if finding.is_fault else "note"
                findings.append({"check": check, "level": level, "problem": finding.problem, "fix": finding.fix})
                lines += [f"{level:6} {check}: {finding.problem}", *[f"       {finding.fix}"] * bool(finding.fix)]
        if "backups" in results and (last := next(iter(backups.list_backups(data_folder())), None)):
            lines.append(f"Last backup: {timezone.localtime(last.at):%Y-%m-%d %H:%M}, {last.path}")
        faults = sum(finding["level"] == "fault" for finding in findings)
        self.report(options, {"ok": not faults, "checked": list(results), "findings": findings}, lines)
        if faults:
            raise AppError(f"Faults found: {faults}. Each is listed with its fix.")
