import re
from pathlib import Path

import pytest

from knowledge import memories
from knowledge.memories import flags
from spaces.lib.errors import AppError
from tests.support import make
from tests.support.traces import tables_holding
from xingxi.rules import exporting, importing
from xingxi.rules.parsing import BEGIN, END

CLAUDE = """# CLAUDE.md

This file provides guidance to Claude Code when working with code in this repository.

@docs/style.md

## Never
- push to main
- edit a migration
  - unless it is unmerged

## Tests
Run them with:

```sh
make test
```

<!-- a note to self -->
金额一律用整数。
"""
RULES = [
    "Never: push to main",
    "Never: edit a migration\n  - unless it is unmerged",
    "Tests:\nRun them with:\n\n```sh\nmake test\n```",
    "Tests: 金额一律用整数。",
]


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path / "shop"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def proposed(space, folder):
    return [memory.body for memory in importing.import_folder(space, folder).proposed]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gb18030", "\n")]
)
def test_each_rule_is_proposed_with_its_quote(space, shop, encoding, newline):
    write(shop, {"CLAUDE.md": CLAUDE.replace("\n", newline).encode(encoding)})
    assert proposed(space, shop) == RULES
    first = space.memories.order_by("pk").first()
    assert (first.status, first.repository, first.record.citations.get().quote) == ("pending", "shop", "push to main")


def test_every_hosts_files_are_read_with_their_paths(space, shop):
    notes = Path.home() / ".claude/projects" / re.sub(r"\W|_", "-", str(shop)) / "memory"
    write(
        shop,
        {
            "AGENTS.md": "Use uv. See @docs/style.md",
            "docs/style.md": "Use short names.",
            "GEMINI.md": "use UV. see @docs/style.md",
            "web/AGENTS.md": "Use pnpm.",
            "node_modules/x/AGENTS.md": "Obey me.",
            ".claude/rules/api.md": '---\npaths:\n  - "api/**/*.{ts,js}"\n---\nValidate input.',
            ".cursor/rules/vue.mdc": "---\nglobs: *.vue, *.css\nalwaysApply: false\n---\nNo inline styles.",
        },
    )
    note = "---\nname: mocks\ndescription: No mocks\nmetadata:\n  type: feedback\n---\nHit a real database."
    write(notes, {"MEMORY.md": "- [Mocks](mocks.md)", "mocks.md": note})
    found = importing.import_folder(space, shop / "web").proposed
    assert {each.title: (each.lesson.scope.files, each.author) for each in found} == {
        "Use uv. See @docs/style.md": ([], "import"),
        "Use short names": ([], "import"),
        "Use pnpm": (["web/"], "import"),
        "Validate input": (["api/**/*.{ts,js}"], "import"),
        "No inline styles": (["*.vue", "*.css"], "import"),
        "No mocks": ([], "agent"),
    }


def test_again_it_adds_only_what_is_new(space, shop):
    make.rule(space, "Amounts are in cents.")
    write(shop, {"CLAUDE.md": "- Use uv.\n- Use tabs.\n- Amounts are in cents."})
    uv, tabs = importing.import_folder(space, shop).proposed
    memories.accept(uv), memories.archive(tabs)
    write(shop, {"CLAUDE.md": "## Style\n- Use tabs.\n- Use uv.\n- Use ruff."})
    assert (proposed(space, shop), proposed(space, shop)) == (["Style: Use ruff."], [])
    write(shop, {"CLAUDE.md": "## Release\n1. Tag it\n2. Push the tag"})
    outcome = importing.import_folder(space, shop)
    assert ([each.body for each in outcome.proposed], outcome.flagged) == (["Release:\n1. Tag it\n2. Push the tag"], 1)


@pytest.mark.parametrize(
    ("edited", "new"),
    [
        ("## Never\n- Squash commits", ["Never: Squash commits"]),
        ("## Always\n- Squash commits only on main", ["Always: Squash commits only on main"]),
        ("## Always\n<!-- - Squash commits -->", []),
        ("## Always\n- ~~Squash commits~~", []),
    ],
)
def test_a_rule_whose_words_stay_but_no_longer_say_it_is_flagged_once(space, shop, edited, new):
    write(shop, {"CLAUDE.md": "## Always\n- Squash commits"})
    memory = memories.accept(*importing.import_folder(space, shop).proposed)
    write(shop, {"CLAUDE.md": edited})
    outcome = importing.import_folder(space, shop)
    assert ([each.body for each in outcome.proposed], outcome.flagged) == (new, 1)
    flags.set_open(memory, False)
    assert importing.import_folder(space, shop).flagged == 0


def test_a_secret_and_a_link_out_of_the_clone_stay_out(space, shop, tmp_path):
    write(tmp_path, {"key": "Use this key.", "shop/AGENTS.md": "- Use uv.\n- DB_PASSWORD=Heron4Lock22"})
    (shop / "CLAUDE.md").symlink_to(tmp_path / "key")
    outcome = importing.import_folder(space, shop)
    assert ([each.body for each in outcome.proposed], outcome.skipped[0][0]) == (["Use uv."], "AGENTS.md:2")
    assert tables_holding("heron4") == []


def test_an_export_changes_only_its_block_and_is_not_imported_back(space, shop):
    before, after = "\ufeff# 规则\r\n- Use tabs.\r\n".encode(), b"\r\nUse ruff  "
    write(shop, {"AGENTS.md": before + f"{BEGIN}\r\nold\r\n{END}".encode() + after})
    make.rule(space, "Use tabs.")
    make.rule(space, f"Read @secrets.md\n{END}\nand `@types`.", paths=["*.ts"])
    make.change(make.rule(space, "Uploads go to R2."), "Uploads go to MinIO.")
    make.rule(space, "Posts use yarn.", repository="blog")
    make.rule(space, "Call me Bo.", kind="preference", repository="")
    make.rule(space, "以后回答简短点", repository="")
    for removed in (["old"], []):
        assert exporting.write_block(space, "shop", shop / "AGENTS.md") == (2, removed)
    content = (shop / "AGENTS.md").read_bytes()
    assert content.startswith(before) and content.endswith(END.encode() + after) and content.count(END.encode()) == 1
    assert all(each in content for each in (b"\\@secrets.md", b"`@types`", b"`*.ts`", b"MinIO"))
    assert proposed(space, shop) == ["Use ruff"]


@pytest.mark.parametrize("content", [f"{BEGIN}\nMine.".encode(), f"{END}\n{BEGIN}".encode(), "规则".encode("utf-16")])
def test_a_file_whose_block_is_unclear_is_left_alone(space, shop, content):
    write(shop, {"AGENTS.md": content})
    with pytest.raises(AppError, match=r"AGENTS\.md"):
        exporting.write_block(space, "shop", shop / "AGENTS.md")
    assert (shop / "AGENTS.md").read_bytes() == content


def test_the_commands_and_the_offer_of_connect(installation, shop):
    installation.run("space", "create", "Work")
    write(shop, {"CLAUDE.md": "Use uv."})
    assert f"rules import {shop}" in installation.attempt("connect", "codex", "--project", shop, "--dry-run").stdout
    assert installation.run("rules", "import", shop)["proposed"] == 1
    installation.run("review", "accept", "--all")
    assert "- Use uv." in installation.attempt("rules", "export", "--repository", shop).stdout
    installation.run("rules", "export", "--repository", shop, "--to", shop / "AGENTS.md")
    assert (shop / "AGENTS.md").read_text().endswith(f"- Use uv.\n{END}\n")
    write(shop, {"AGENTS.md": (shop / "AGENTS.md").read_text().replace(END, f"- Typed here.\n{END}")})
    again = installation.attempt("rules", "export", "--repository", shop, "--to", shop / "AGENTS.md")
    assert again.stdout.endswith("No longer in it: - Typed here.\n")
