"""A team's agents at work over HTTP, through one `serve` process and through two, on a PostgreSQL of their own.

usage: python -m tests.benchmarks.team load [--agents 32] [--turns 40]
       python -m tests.benchmarks.team kill [--agents 8] [--kills 3]
"""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from statistics import median
from threading import Event

import httpx

from tests.benchmarks.rig import scratch_installation, set_up_django, spread
from tests.support import cluster, databases
from tests.support.installation import free_port

MEMBERS, RUNS = 8, 3
WORDS = [f"{first}{second}" for first in ("tide", "gull", "reef", "kelp", "quay") for second in range(100)]
STORED = """SELECT body FROM spaces_version JOIN spaces_record ON spaces_record.id = record_id
            WHERE space_id = {} AND kind IN ('message', 'source')"""


class RefusedError(Exception):
    pass


class Agent:
    """Its client is shared with no other. Each call goes to a server chosen at random, as through a proxy."""

    def __init__(self, number, key, urls):
        self.number, self.urls, self.rng = number, urls, random.Random(number)
        headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
        self.client = httpx.Client(headers=headers, trust_env=False, timeout=120)
        self.acknowledged, self.times, self.failures = [], [], 0

    def call(self, tool, **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        started = time.perf_counter()
        answer = self.client.post(f"{self.rng.choice(self.urls)}/mcp", json=message).raise_for_status().json()
        if "error" in answer or answer["result"].get("isError"):
            raise RefusedError(answer)
        self.times.append(1000 * (time.perf_counter() - started))
        return answer["result"]["structuredContent"]

    def take_turn(self, turn):
        """Five calls. The message is sent twice, and all agents add the same source, so duplicates would show."""
        words = " ".join(random.Random(f"{self.number} {turn}").sample(WORDS, 8))
        body, note = f"{words} a{self.number}t{turn}", f"Note {turn}: {WORDS[turn % len(WORDS)]}"
        for _again in range(2):
            self.call("session_append", sessionId=self.session, role="user", body=body, clientId=str(turn))
            self.acknowledged.append(body)
        self.call("wiki_ingest", title="Note", body=note)
        self.acknowledged.append(note)
        found = self.call("conversation_recall", query=f"a{self.number}t{turn}")["messages"]
        assert body in [each["quote"] for each in found], "An acknowledged message was not found."
        self.call("recall", query=words)

    def open(self):
        self.session = self.call("session_open", binding=f"agent {self.number}")["id"]

    def persist(self, stop):
        """Take turns until told to stop, and take one that fails again."""
        turn = 0
        while not stop.is_set():
            try:
                self.take_turn(turn)
                turn += 1
            except (httpx.HTTPError, RefusedError):
                self.failures += 1
                stop.wait(0.2)


class Team:
    def __init__(self, url):
        self.url, self.numbers = url, count()
        self.env = {"XINGXI_DATABASE_URL": url, "XINGXI_PUBLIC_URL": f"http://127.0.0.1:{free_port()}"}
        set_up_django(**self.env)
        from tests.support.team import account

        self.users = [account(f"member{number}", is_superuser=not number) for number in range(MEMBERS)]

    def serve(self, stack):
        """A process with a data folder of its own, as on another machine."""
        return stack.enter_context(scratch_installation(**self.env).serve(port=free_port()))

    def new_space(self, size, urls):
        from mcpbridge.transport.keys import create_key
        from spaces import services
        from spaces.accounts import members
        from spaces.db import connections
        from spaces.models import Role
        from tests.support.team import acting

        with acting(self.users[0]):
            space = services.create_space(f"Team {next(self.numbers)}")
            for user in self.users[1:]:
                members.set_role(space, user, Role.CONTRIBUTOR)
        agents = []
        for number in range(size):
            with acting(self.users[number % MEMBERS]):
                agents.append(Agent(number, create_key(space)[1], urls))
        connections.release()
        return space, agents

    def check(self, space, agents):
        """Return how many texts were acknowledged, each of which must be stored once, and indexed."""
        from spaces.search.index import repair

        stored = Counter(body for (body,) in databases.execute(self.url, STORED.format(space.pk)))
        acknowledged = {body for agent in agents for body in agent.acknowledged}
        assert not acknowledged - stored.keys(), "An acknowledged write was lost."
        assert set(stored.values()) == {1}, "A text was stored twice."
        assert repair.agrees_with_text(space), "The index disagrees with the text."
        return len(acknowledged)


def one_load(team, urls, options):
    """Calls a second, and the p50 and p95 of a call."""
    space, agents = team.new_space(options.agents, urls)
    with ThreadPoolExecutor(options.agents) as threads:
        list(threads.map(Agent.open, agents))
        started = time.perf_counter()
        list(threads.map(lambda agent: [agent.take_turn(turn) for turn in range(options.turns)], agents))
        seconds = time.perf_counter() - started
    team.check(space, agents)
    times = [each for agent in agents for each in agent.times[1:]]
    return len(times) / seconds, *spread(times)


def load(team, _postgres, options):
    with ExitStack() as stack:
        urls = [team.serve(stack).url for _process in range(2)]
        for url in urls:  # A process imports the tools at its first call.
            (agent,) = team.new_space(1, [url])[1]
            agent.open()
            agent.take_turn(0)
        runs = [[one_load(team, urls[:size], options) for size in (1, 2)] for _run in range(options.runs)]
    print(f"{options.agents} agents of {MEMBERS} members in one space: no error, no duplicate, and the index agrees")
    for name, figures in zip(("one process", "two processes"), zip(*runs, strict=True), strict=True):
        rate, p50, p95 = map(median, zip(*figures, strict=True))
        print(f"  {name}: {rate:.0f} calls a second, p50 {p50:.0f} ms, p95 {p95:.0f} ms")
    print(f"  two against one: {median(two[0] / one[0] for one, two in runs):.2f}x")


def kill(team, postgres, options):
    from tests.support.make import eventually

    def until_all_have_written():
        before, started = [len(agent.acknowledged) for agent in agents], time.perf_counter()
        eventually(lambda: all(len(a.acknowledged) > n for a, n in zip(agents, before, strict=True)), 180)
        return time.perf_counter() - started

    def in_mid_write():
        with databases.connect(postgres.url) as watcher:
            writing = "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
            eventually(lambda: watcher.execute(writing).fetchone(), 60)

    stop, recoveries = Event(), []
    with ExitStack() as stack, ThreadPoolExecutor(options.agents) as threads:
        servers = [team.serve(stack) for _process in range(2)]
        urls = [server.url for server in servers]
        space, agents = team.new_space(options.agents, urls)
        list(threads.map(Agent.open, agents))
        working = [threads.submit(agent.persist, stop) for agent in agents]
        try:
            for _kill in range(options.kills):
                until_all_have_written()
                in_mid_write()
                servers[0].process.kill()
                servers[0] = team.serve(stack)
                urls[0] = servers[0].url
                until_all_have_written()
                in_mid_write()
                postgres.kill()
                postgres.start()
                recoveries.append(until_all_have_written())
        finally:
            stop.set()
            for each in working:
                each.result()
    print(f"{options.kills} kills each of a web process and of PostgreSQL, under {options.agents} agents")
    print(f"  {team.check(space, agents)} texts acknowledged: none lost, none twice, and the index agrees")
    print(f"  {sum(agent.failures for agent in agents)} calls failed, and were made again")
    print(f"  every agent wrote again within {max(recoveries):.1f} s of PostgreSQL's return")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=["load", "kill"])
    parser.add_argument("--agents", type=int)
    parser.add_argument("--turns", type=int, default=40)
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--kills", type=int, default=3)
    options = parser.parse_args()
    benchmark, agents = {"load": (load, 32), "kill": (kill, 8)}[options.benchmark]
    options.agents = options.agents or agents
    with cluster.running(settings=()) as postgres:
        benchmark(Team(postgres.url), postgres, options)


if __name__ == "__main__":
    main()
