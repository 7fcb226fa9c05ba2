"""Whether the server holds many users at once: no error, no lost run, flat memory, and no stall behind a slow query.

A real `groundplan serve` has the demo's bank and policies, and no model. Each user has a token and a region, and
sends one request after another with no pause. Every answer is compared with the one that the same user's region got
from a quiet server. Meanwhile one more user keeps a query running that never ends. Exits with 1 if any of it fails.

Usage: python benchmarks/load.py [--users N] [--seconds N] [--warm-up N]
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

import httpx2
import psutil
import yaml

from groundplan import Workspace, demo

REGIONS = ["North", "South", "East", "West"]
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r"
ASKED = {
    "playbook": ("/v1/ask", {"question": demo.QUESTION, "stream": True}),
    "rules": ("/v1/ask", {"question": "How many accounts are there in each region?", "stream": True}),
    "look-up": ("/v1/ask", {"question": "How long are audit reports kept?"}),
    "plan": ("/v1/run", {"plan": {"steps": [{"id": "q", "kind": "sql", "query": "SELECT COUNT(*) FROM alerts"}]}}),
}
MOST_GROWTH, MOST_SLOWING = 1.1, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"users": 50, "seconds": 60, "warm-up": 30}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        config, tokens = prepare(Path(scratch), arguments.users + 1)
        with serving(config) as (url, server):
            trial = Trial(url, tokens, server)
            is_sound = asyncio.run(trial.run(arguments.warm_up, arguments.seconds))
        with Workspace.load(config) as workspace:
            lost = trial.acknowledged - {run.id for run in workspace.runs(limit=None)}
            is_valid = workspace.verify_audit().valid
    print(f"{len(lost)} of {len(trial.acknowledged):,} acknowledged runs lost; audit chain valid: {is_valid}")
    sys.exit(0 if is_sound and is_valid and not lost else 1)


def prepare(folder: Path, users: int) -> tuple[Path, list[str]]:
    settings = yaml.safe_load((config := demo.create(folder)).read_text())
    people = {f"user{n}": {"roles": ["regional"], "attributes": {"region": REGIONS[n % 4]}} for n in range(users)}
    config.write_text(yaml.safe_dump(settings | {"users": people, "cache": "off"}))
    with Workspace.load(config) as workspace:
        workspace.sync()
        return config, [workspace.create_token(user).secret for user in people]


@contextmanager
def serving(config: Path):
    command = [sys.executable, "-m", "groundplan", "serve", "--port", "0", "--config", str(config)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+\d", line)))
            yield url, psutil.Process(server.pid)
        finally:
            server.terminate()
            print(server.communicate()[1], end="", file=sys.stderr)


def outcome(run: dict) -> set[str]:
    """With the checks, since one that runs out of time under load would leave a worse answer."""
    checks = (f"{each['check']} on {each['step']} in plan {each['plan']}: {each['outcome']}" for each in run["checks"])
    return {run["status"], *checks, *run["answer"]["text"].replace(run["user"], "USER").splitlines()}


class Trial:
    def __init__(self, url: str, tokens: list[str], server: psutil.Process) -> None:
        self.url, self.tokens, self.server = url, tokens, server
        self.acknowledged, self.expected, self.errors = set(), {}, Counter()
        self.times, self.memory = defaultdict(list), []

    async def run(self, warm_up: int, seconds: int) -> bool:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        async with httpx2.AsyncClient(base_url=self.url, timeout=120, limits=limits, trust_env=False) as self.client:
            for user, kind in ((user, kind) for user in range(len(REGIONS)) for kind in ASKED):
                self.expected[user, kind] = outcome(await self.ask(user, *ASKED[kind]))
            alone = await self.one_user()
            slow = asyncio.create_task(self.keep_a_slow_query())
            await asyncio.sleep(1)
            beside = await self.one_user()
            print(f"One user's playbook: {alone:.2f} s alone, {beside:.2f} s beside the endless query", flush=True)
            for length in (warm_up, seconds):
                self.times, self.memory, began = defaultdict(list), [], time.monotonic()
                users = (self.user(number, began + length) for number in range(len(self.tokens) - 1))
                await asyncio.gather(self.watch(began + length), *users)
            took = time.monotonic() - began
            if slow.done():
                slow.result()
            slow.cancel()
        return self.report(took) and beside < alone * MOST_SLOWING

    async def send(self, user: int, method: str, path: str, body: dict | None = None) -> httpx2.Response:
        headers = {"Authorization": f"Bearer {self.tokens[user]}"}
        return (await self.client.request(method, path, json=body, headers=headers)).raise_for_status()

    async def ask(self, user: int, path: str, body: dict) -> dict:
        response = await self.send(user, "POST", path, body)
        run = json.loads(response.text.rpartition("\ndata: ")[2])["run"] if body.get("stream") else response.json()
        self.acknowledged.add(run["id"])
        return run

    async def one_user(self) -> float:
        times = []
        for _ in range(15):
            began = time.monotonic()
            await self.ask(0, *ASKED["playbook"])
            times.append(time.monotonic() - began)
        return median(times)

    async def keep_a_slow_query(self) -> None:
        plan = {"steps": [{"id": "q", "kind": "sql", "query": ENDLESS}]}
        while True:
            run = await self.ask(len(self.tokens) - 1, "/v1/run", {"plan": plan})
            assert "timed out" in run["reason"], run["reason"]

    async def user(self, number: int, until: float) -> None:
        chance, last = random.Random(number), None
        while (began := time.monotonic()) < until:
            kind = chance.choice([*ASKED, *(["history", "page"] if last else [])])
            try:
                if kind == "history":
                    listed = (await self.send(number, "GET", "/v1/runs")).json()
                    assert (listed[0]["id"], {run["user"] for run in listed}) == (last, {f"user{number}"}), "wrong list"
                elif kind == "page":
                    assert last in (await self.send(number, "GET", f"/runs/{last}")).text, "wrong page"
                else:
                    last = (run := await self.ask(number, *ASKED[kind]))["id"]
                    assert run["answer"], run["reason"]
                    differing = outcome(run) ^ self.expected[number % len(REGIONS), kind]
                    assert not differing, sorted(differing)
            except (httpx2.HTTPError, AssertionError, KeyError, ValueError) as error:
                self.errors[f"{kind}: {error!r:.300}"] += 1
            self.times[kind].append(time.monotonic() - began)

    async def watch(self, until: float) -> None:
        while time.monotonic() < until:
            workers = 0
            for child in self.server.children():
                with suppress(psutil.Error):
                    workers += child.memory_info().rss
            self.memory.append((self.server.memory_info().rss / 2**20, workers / 2**20))
            left, count = until - time.monotonic(), sum(map(len, self.times.values()))
            print(f"{left:4.0f} s left, {count:,} requests ", end="\r", file=sys.stderr)
            await asyncio.sleep(1)

    def report(self, seconds: float) -> bool:
        count = sum(map(len, self.times.values()))
        print(f"{len(self.tokens) - 1} users: {count:,} requests in {seconds:.0f} s, {self.errors.total()} errors")
        for error, times in self.errors.most_common(10):
            print(f"  {times} x {error}")
        for kind, times in sorted(self.times.items()):
            print(f"  {kind:9}{len(times):6,}  median {median(times):.2f} s, 95% {quantiles(times, n=20)[-1]:.2f} s")
        part = len(self.memory) // 4
        quarters = [list(map(median, zip(*self.memory[n * part :][:part], strict=True))) for n in range(4)]
        for name, sizes in zip(("the server", "its workers"), zip(*quarters, strict=True), strict=True):
            print(f"Memory of {name} in each quarter of the time: {', '.join(f'{size:,.0f}' for size in sizes)} MB")
        first, last = quarters[0], quarters[-1]
        return not self.errors and last[0] < first[0] * MOST_GROWTH and sum(last) < sum(first) * MOST_GROWTH


if __name__ == "__main__":
    main()
