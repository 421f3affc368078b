"""Each list page from a real `serve`, in a very large space beside the sample one."""

import argparse
from statistics import median

import httpx

from tests.benchmarks.rig import milliseconds, set_up_django

PAGES = ["library/", "timeline/", "workshop/", "chat/", "review/", "changes/", "agents/", "map/list/"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=50_000)
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    installation = set_up_django()
    from spaces.models import Space
    from tests.benchmarks import filler
    from xingxi.samples import create_samples

    create_samples()
    sample = Space.objects.first()
    Space.objects.filter(pk=sample.pk).update(name="Small")
    Space.objects.exclude(pk=sample.pk).update(name="Other")
    create_samples()
    large = Space.objects.filter(kind="work").last()
    filler.add_memories(large, options.memories)
    filler.add_messages(large, options.messages)
    with installation.serve() as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        browser.get(server.sign_in_link)

        def load(space, page):
            browser.get(f"/s/{space.uuid}/{page}").raise_for_status()

        for page in PAGES:
            pairs = [[milliseconds(load, space, page) for space in (sample, large)] for _ in range(21)]
            small, big = map(median, zip(*pairs, strict=True))
            print(f"{page:10} {small:5.1f} ms on the sample, {big:5.1f} ms at scale ({big / small:.2f}x)")


if __name__ == "__main__":
    main()
