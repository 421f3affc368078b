"""The time and peak memory of importing a mailbox, a table and a PDF, at a usual size and at ten times that."""

import argparse
import csv
import json
import os
import random
import subprocess
import time

import openpyxl

from tests.benchmarks.rig import scratch_installation
from tests.xingxi.importing.exports import pdf

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("abcdefghilmnoprstu", k=CHANCE.randint(3, 9))) for _word in range(20_000)]


def make_line(length):
    return " ".join(WORDS[int(len(WORDS) ** CHANCE.random()) - 1] for _word in range(length))


def make_rows(count):
    yield ["Order", "Customer", "Town", "Item", "Amount", "Note"]
    yield from ([number, *map(make_line, (2, 1, 2)), number % 977, make_line(6)] for number in range(count))


def write_mbox(path, count):
    with path.open("w") as file:
        for number in range(count):
            file.write(
                f"From - Wed Mar  4 09:30:00 2026\nFrom: {make_line(2)} <a@example.org>\nMessage-ID: <{number}>\n"
            )
            file.write(f"Date: Wed, 4 Mar 2026 09:30:00 +0000\nSubject: Re: {make_line(4)}\n\n")
            file.write(f"{make_line(60)}\n\nBo wrote:\n> {make_line(60)}\n\n")


def write_csv(path, count):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(make_rows(count))


def write_xlsx(path, count):
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for row in make_rows(count):
        sheet.append(row)
    book.save(path)


def write_pdf(path, count):
    path.write_bytes(pdf(*(") Tj 0 -14 Td (".join(make_line(10) for _line in range(40)) for _page in range(count))))


FORMATS = {
    "mbox": (write_mbox, 5_000),
    "csv": (write_csv, 10_000),
    "xlsx": (write_xlsx, 10_000),
    "pdf": (write_pdf, 100),
}


def measure(suffix, write, count):
    installation = scratch_installation()
    installation.run("space", "create", "Files")
    write(path := installation.folder.parent / f"sample.{suffix}", count)
    started = time.monotonic()
    with installation.start("import", path, "--json", stdout=subprocess.PIPE) as process:
        report = json.loads(process.stdout.read())
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    assert report["sources"]
    assert not report["skipped"], report["skipped"]
    return time.monotonic() - started, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    for suffix in parser.parse_args().formats:
        write, count = FORMATS[suffix]
        (seconds, memory), (more_seconds, more_memory) = (measure(suffix, write, size) for size in (count, 10 * count))
        time_part = f"{more_seconds:.0f} s, {more_seconds / seconds:.1f}x"
        print(f"{suffix}, {10 * count:,}: {time_part}; {more_memory:.0f} MB, {more_memory / memory:.1f}x", flush=True)


if __name__ == "__main__":
    main()
