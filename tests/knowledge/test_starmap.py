import random

import networkx as nx
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from knowledge import memories, relations
from knowledge.models import Memory
from knowledge.starmap import background
from knowledge.starmap.chart import build_chart
from tests.benchmarks import filler
from tests.support import make


def stars_of(space):
    return {star["title"]: star for star in build_chart(space)["stars"]}


def test_related_memories_form_a_named_constellation_that_stays_put(space, outsider):
    make.memory(outsider, "Theirs")
    hub, *others = (make.memory(space, title) for title in ("Hub", "A", "B"))
    loose = make.memory(space, "Loose", kind="rule")
    for other in others:
        relations.draw(other, hub, "depends_on")
    before = stars_of(space)
    assert set(build_chart(space)["names"].values()) == {"Hub", "Assorted rules"}
    assert before["Hub"]["weight"] > before["A"]["weight"] > before["Loose"]["weight"]
    relations.draw(loose, hub, "depends_on")
    make.memory(space, "New")
    after = stars_of(space)
    assert all(after[title]["at"] == before[title]["at"] for title in ("Hub", "A", "B"))
    assert after["Loose"]["constellation"] == after["Hub"]["constellation"] != after["New"]["constellation"]
    memories.archive(hub)
    assert ("Hub" in stars_of(space), "Hub" in build_chart(space)["names"].values()) == (False, False)


def test_states_are_told_apart(space):
    make.pending(space, "pending")
    make.memory(space, "accepted")
    make.change(make.memory(space, "changed"), "New")
    make.change(make.memory(space, "conflict"), "Other", "conflict")
    assert all(star["state"] == title for title, star in stars_of(space).items())


def test_every_memory_of_a_large_space_has_its_own_place_in_a_named_constellation(space):
    filler.add_relations(filler.add_memories(space, 400), 300)
    chart = build_chart(space)
    assert len({tuple(star["at"]) for star in chart["stars"]}) == 400
    assert {star["constellation"] for star in chart["stars"]} == set(chart["names"])


def test_a_sky_placed_ten_at_a_time_is_like_a_fresh_one(space):
    made, graph = [], nx.planted_partition_graph(4, 30, 0.13, 0.002, seed=1)
    order = random.Random(1).sample(range(120), 120)
    pairs = [sorted((order[one], order[other])) for one, other in graph.edges]
    for number in range(120):
        made.append(make.memory(space, f"memory {number}"))
        for earlier in (one for one, other in pairs if other == number):
            relations.draw(made[earlier], made[number], "depends_on")
        if number % 10 == 9:
            grown = build_chart(space)
    with CaptureQueriesContext(connection) as queries:
        assert build_chart(space) == grown
    assert all(query["sql"].startswith("SELECT") for query in queries)
    space.stars.all().delete()
    assert len(grown["names"]) == pytest.approx(len(build_chart(space)["names"]), abs=3)


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true", "HX-Boosted": "true"}])
def test_a_stars_fragment_asked_for_as_a_page_leads_to_a_real_one(owner, space, headers):
    memory = make.memory(space, "Tide")
    url = make.url("star", space, memory)
    fragment = owner.get(url, headers={"HX-Request": "true"})
    assert (fragment.template_name, "HX-Request" in fragment["Vary"]) == ("knowledge/starmap/star.html", True)
    assert owner.get(url, headers=headers).url == f"{make.url('star_map', space)}?star={make.id_of(memory)}"
    memories.archive(memory)
    assert owner.get(url, headers=headers).url == make.url("memory", space, memory)


def test_the_unrelated_stars_of_every_kind_have_a_heading(space):
    for kind in Memory.Kind.values:
        make.memory(space, f"A lone {kind}", kind=kind)
    assert len(set(build_chart(space)["names"].values())) == len(Memory.Kind)


def test_many_new_stars_are_placed_while_the_page_waits(transactional_db, owner, space, monkeypatch):
    monkeypatch.setattr(background, "MANY", 3)
    for title in ("Ebb", "Flood", "Neap"):
        make.memory(space, f"{title} tide", title)
    assert owner.get(make.url("star_data", space)).json() == {"isPlacing": True}
    make.eventually(lambda: "Neap" in owner.get(make.url("star_list", space)).text)
    assert [star[1] for star in owner.get(make.url("star_data", space)).json()["stars"]] == ["Ebb", "Flood", "Neap"]
