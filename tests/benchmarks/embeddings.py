"""What embeddings cost as history grows: the time to embed, a server's memory, and recall's time, against none."""

import argparse
import random
import subprocess
import time
from statistics import median

from tests.benchmarks.rig import milliseconds, peak_megabytes, scratch_installation, spread, wire_to
from tests.benchmarks.scale import RUNS, history, material, report, write_export
from tests.support.installation import execute

RECALL = (
    "first recall {first:.0f} ms, then p50 {p50:.1f} ms, p95 {p95:.1f} ms, 2,000 characters {long:.0f} ms; "
    "the server's peak {megabytes:.0f} MB"
)


def run_to_end(installation, *command):
    """A command's seconds and peak megabytes."""
    started, peak = time.perf_counter(), 0
    with installation.start(*command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process))
            time.sleep(0.25)
    assert process.returncode == 0, f"`{command[0]}` failed."
    return time.perf_counter() - started, peak


def time_recall(installation, ranking, questions, long_queries):
    """One round, in a fresh MCP process."""
    with wire_to(installation) as call:

        def recall(query):
            assert call("conversation_recall", query=query, limit=10)["ranking"] == ranking

        first = milliseconds(recall, "预热 warm")
        p50, p95 = spread([milliseconds(recall, question) for question in questions])
        long = median(milliseconds(recall, query) for query in long_queries)
        times = {"first": first, "p50": p50, "p95": p95, "long": long}
        return times | {"megabytes": peak_megabytes(call.process)}


def report_recall(installation, ranking, *queries):
    report(f"  {ranking}: {RECALL}", [time_recall(installation, ranking, *queries) for _ in range(RUNS)])


def measure(size, folder, chinese, english, questions):
    installation, rng = scratch_installation(), random.Random(size)
    write_export(export := installation.folder.parent / "conversations.json", history(size, chinese, english, rng))
    installation.run("space", "create", "History")
    run_to_end(installation, "import", export)
    long_queries = ["".join(rng.choices(clauses, k=400))[:2000] for clauses in (chinese, english) * 3]
    print(f"{size:,} messages; recall is the median of {RUNS} runs, and embedding is done once", flush=True)
    report_recall(installation, "keywords", questions, long_queries)
    seconds, peak = run_to_end(installation, "semantic", "enable", "--folder", folder)
    database = installation.folder / "xingxi.sqlite"
    ((passages, windows, stored),) = execute(
        database, "SELECT count(*), sum(windows), sum(length(vector)) FROM spaces_embedding"
    )
    print(
        f"  embedding {passages:,} passages in {windows:,} windows: {seconds:.1f} s "
        f"({passages / seconds:.0f} a second), peak {peak:.0f} MB; {stored / 2**20:.1f} MB of vectors"
    )
    report_recall(installation, "keywords and embeddings", questions, long_queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmrc")
    parser.add_argument("locomo")
    parser.add_argument("folder", help="an embedding model's folder")
    parser.add_argument("sizes", type=int, nargs="*", default=[100_000])
    options = parser.parse_args()
    sources = material(options, random.Random(0))
    for size in options.sizes:
        measure(size, options.folder, *sources)


if __name__ == "__main__":
    main()
