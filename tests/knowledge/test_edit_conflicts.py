"""Two tabs edit one memory, and the second to save is shown both edits."""

import pytest

from knowledge import memories
from knowledge.experience.submissions import submit
from knowledge.memories.comparison import combine
from knowledge.memories.wording import Wording
from knowledge.models.lesson import Fact, Lesson, Scope
from tests.knowledge.test_editing import fields_of
from tests.support import make


def save_both(owner, memory, first, second):
    url = make.url("memory_edit", memory.space, memory)
    opened = fields_of(owner.get(url))
    assert owner.post(url, opened | first).status_code == 302
    conflict = owner.post(url, opened | second)
    assert conflict.status_code == 409
    owner.post(url, fields_of(conflict))
    return memories.reload_memory(memory)


@pytest.mark.parametrize(
    ("base", "first", "second", "both"),
    [
        ("Tea", "Tea|Milk", "Tea|Sugar", "Tea|Milk|Sugar"),
        ("喝茶", "喝茶||加奶", "喝茶||加糖", "喝茶||加奶||加糖"),
        ("Tea", "Milk|Tea", "Sugar|Tea", "Milk|Sugar|Tea"),
        ("Tea", "Tea|Milk", "Tea|Milk|Sugar", "Tea|Milk|Sugar"),
        ("Tea|Cake", "Tea|Milk|Cake", "Tea|Cakes", "Tea|Milk|Cakes"),
        ("Tea|Cake", "Tea|Milk|Cake", "Tea", "Tea|Milk"),
        ("Tea|Cake", "Tea|Cake at four", "Tea", "Tea|Cake at four"),
        ("Tea at 4", "Milk|Tea at 5|Cake", "Tea at 6", "Milk|Tea at 6|Cake"),
        ("A 1|B 1|C 1", "A 2|B 2|C 2", "A 1|B 3|C 1", "A 2|B 3|C 2"),
        ("Tea|Milk|Cake", "Tea|Cake", "Tea|Milk|Cake|Jam", "Tea|Cake|Jam"),
    ],
)
def test_no_line_that_either_tab_added_is_dropped(owner, space, base, first, second, both):
    memory = make.memory(space, base.replace("|", "\n"), "T")
    edits = ({"body": each.replace("|", "\r\n")} for each in (first, second))
    assert save_both(owner, memory, *edits).body == both.replace("|", "\n")


def test_nor_is_a_fact_a_tag_a_file_or_a_part_of_the_scope(owner, space):
    memory = submit(space, "rule", "Pool", Lesson([Fact("rule", "Pool it")], ["db"]))
    first = {"text1": "Ten at most", "tags": "db\nops", "files": "a.py", "project": "shop"}
    second = {"text1": "Close it", "tags": "db\nsql", "files": "b.py", "module": "cart"}
    saved = save_both(owner, memory, first, second)
    assert saved.body == "Pool it\n\nTen at most\n\nClose it"
    assert (saved.lesson.tags, saved.lesson.scope) == (
        ["db", "ops", "sql"],
        Scope("", "shop", "cart", ["a.py", "b.py"]),
    )


def test_a_typed_body_is_kept_though_the_other_edit_gave_the_memory_facts(owner, space):
    memory = make.memory(space, "Pool it", "T")
    url = make.url("memory_edit", space, memory)
    typed = fields_of(owner.get(url)) | {"body": "Pool them all"}
    memories.edit(memory, Wording("T", "Pool it", "rule", Lesson([Fact("rule", "Pool it")]).extras), 1)
    assert fields_of(owner.post(url, typed))["body"] == "Pool them all"


@pytest.mark.parametrize(
    "texts",
    [
        ("Use ruff. Sort imports.", "Use ruff 1. Sort imports.", "Use ruff. Sort all.", "Use ruff 1. Sort all."),
        ("Use ruff. Sort all.", "Be brief. Use ruff. Sort all.", "Use ruff. Sort.", "Be brief. Use ruff. Sort."),
        ("用 ruff。排序导入。", "只用 ruff。排序导入。", "用 ruff。排序所有导入。", "只用 ruff。排序所有导入。"),
    ],
)
def test_edits_of_different_sentences_of_one_line_are_combined(texts):
    *sides, both = (Wording("Style", text, "rule") for text in texts)
    assert combine(*sides).body == both.body


def test_edits_to_two_clauses_of_one_sentence_are_both_kept():
    bodies = ("住汉庭，审批人是老陈。", "住汉庭，审批人是老刘。", "住全季，审批人是老陈。")
    assert combine(*(Wording("出差", body, "rule") for body in bodies)).body == "住全季，审批人是老刘。"
