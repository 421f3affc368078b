from itertools import pairwise

import pytest

from knowledge import memories, relations
from knowledge.memories.deletion import delete_memory
from knowledge.starmap import placement
from tests.benchmarks import filler
from tests.support import make


def listed(owner, space, **query):
    return {memory.title for _name, memory, _change in owner.get(make.url("star_list", space), query).context["rows"]}


def test_each_constellation_is_whole_on_one_page(owner, space):
    filler.add_relations(filler.add_memories(space, 200), 300)
    pages, before = [], ""
    while before is not None:
        context = owner.get(make.url("star_list", space), {"before": before}).context
        pages.append([memory.star.constellation for _name, memory, _change in context["rows"]])
        before = context["page"].next_before
    assert sum(map(len, pages)) == 200
    assert sum(len(set(page)) for page in pages) == space.stars.filter(is_hub=True).count()
    assert all(len(page) <= 60 or len(set(page)) == 1 for page in pages)


def test_constellations_of_one_name_are_listed_apart(owner, space):
    for number in range(2):
        relations.draw(make.memory(space, f"hub {number}", "Same"), make.memory(space, f"leaf {number}"), "depends_on")
    assert owner.get(make.url("star_list", space)).text.count("<h2>Same</h2>") == 2


def test_the_sky_is_laid_out_only_when_a_memory_has_no_place(owner, space, monkeypatch):
    layouts, lay_out = [], placement.lay_out
    monkeypatch.setattr(placement, "lay_out", lambda *arguments: layouts.append(1) or lay_out(*arguments))
    make.memory(space, "first")
    memories.archive(make.memory(space, "gone"))
    assert (listed(owner, space), listed(owner, space), len(layouts)) == ({"first"}, {"first"}, 1)
    make.memory(space, "second")
    assert (listed(owner, space), len(layouts)) == ({"first", "second"}, 2)


@pytest.mark.parametrize("remove", [memories.archive, delete_memory])
def test_a_constellation_is_renamed_when_its_hub_goes(owner, space, remove):
    def names():
        return {name for name, _memory, _change in owner.get(make.url("star_list", space)).context["rows"]}

    hub = make.memory(space, "hub")
    for leaf in ("one", "two"):
        relations.draw(hub, make.memory(space, leaf), "depends_on")
    assert names() == {"hub"}
    remove(hub)
    assert names() == {"Assorted facts"}


def test_filtering_by_words_kinds_and_status(owner, space, outsider):
    for kind in ("rule", "concept", "decision"):
        make.memory(space, f"tide {kind}", kind=kind)
    make.memory(space, "wind rule", kind="rule")
    make.pending(space, "tide waiting")
    make.memory(outsider, "tide theirs")
    assert listed(owner, space, q="tide", kind="rule") == {"tide rule"}
    assert listed(owner, space, q="tide", kind="", status="pending") == {"tide waiting"}
    for kinds in (["concept", "decision"], "concept,decision"):
        assert listed(owner, space, kind=kinds) == {"tide concept", "tide decision"}


def test_a_neighbourhood_reaches_two_relations(owner, space):
    chain = [make.memory(space, title) for title in "ABCD"]
    for source, target in pairwise(chain):
        relations.draw(source, target, "depends_on")
    assert listed(owner, space, near=make.id_of(chain[3])) == {"B", "C", "D"}
    memories.archive(chain[2])
    assert listed(owner, space, near=make.id_of(chain[3])) == {"D"}


def test_another_spaces_memory_has_no_neighbourhood_here(owner, space, outsider):
    theirs = make.id_of(make.memory(outsider, "theirs"))
    assert owner.get(make.url("star_list", space), {"near": theirs}).status_code == 404


@pytest.mark.parametrize("name", ["kind", "near", "status", "before"])
def test_a_bad_filter_is_refused(owner, space, name):
    assert owner.get(make.url("star_list", space), {name: "nonsense"}).status_code == 400
