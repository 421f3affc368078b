import pytest

from chat.deletion import delete_messages
from chat.sessions import list_messages
from knowledge import memories
from knowledge.models import Flag
from spaces.lib import clones, paths
from tests.support import make
from tests.support.clones import commit, git
from tests.support.traces import tables_holding

LESSON = "psycopg says connection refused on port 5432 when the dev database is down: it listens on 5433."
NAMING = "Totals in ledger/export.py are in cents."


def use(space, path, tool="Read", **options):
    folder = options.setdefault("folder", "/work/shop")
    return make.hook(space, "PostToolUse", tool_name=tool, tool_input={"file_path": f"{folder}/{path}"}, **options)


def fail(space, error, **options):
    return make.hook(
        space, "PostToolUseFailure", tool_name="Bash", tool_input={"command": "gecko"}, error=error, **options
    )


def test_a_file_brings_the_memories_that_name_it_or_match_it_once(space):
    make.rule(space, NAMING)
    make.rule(space, "Never float.", paths=["ledger/**/*.py"])
    make.rule(space, "Posts in export.py are sorted.", repository="blog")
    assert use(space, "docs/export.md") == use(space, "other/export.py") == ""
    added = use(space, "ledger/export.py")
    assert (NAMING in added, "Never float." in added, "Posts" in added) == (True, True, False)
    assert use(space, "ledger/export.py", "Edit") == ""
    assert NAMING in use(space, "ledger/export.py", agent_id="a1")
    assert space.hook_events.count() == 2


def test_remember_takes_paths(space):
    make.said(space, "no more css")
    make.call(space, "remember", title="No CSS", body="Add no CSS.", kind="rule", quote="no more css", paths=["*.vue"])
    memories.accept(space.memories.get(), outright=True)
    assert "Add no CSS." in use(space, "src/App.vue")


@pytest.mark.parametrize(
    ("pattern", "path", "is_match"),
    [
        ("*.vue", "src/a/App.vue", True),
        ("src/*.ts", "src/a/b.ts", False),
        ("src/**/*.{ts,tsx}", "src/b.tsx", True),
        ("migrations/", "shop/migrations/0001.py", True),
        ("docs", "docs/a.md", True),
        ("port.py", "ledger/export.py", False),
    ],
)
def test_globs(pattern, path, is_match):
    assert paths.matches(pattern, path) == is_match


def test_a_failure_brings_its_lesson_and_is_not_stored(space):
    make.rule(space, LESSON, kind="experience")
    assert fail(space, "Exit code 1\nAssertionError: expected the dev total, got None") == ""
    assert LESSON in fail(space, "Exit code 1\npsycopg.OperationalError: connection to axolotl port 5432 refused")
    assert tables_holding("gecko", "axolotl") == []


def test_only_the_paths_of_changed_files_are_stored_and_not_after_a_private_prompt(space):
    make.hook(space, "UserPromptSubmit", "Fix it")
    use(space, "read.py"), use(space, "till/changed.py", "Write"), use(space, "../../etc/outside", "Write")
    make.hook(space, "UserPromptSubmit", "<private>Draft my notice</private>")
    use(space, "resignation.md", "Write")
    assert space.sessions.get().changed_files == "till/changed.py"


def test_a_renamed_file_is_followed(space, clone):
    make.rule(space, NAMING)
    git(clone, "mv", "ledger/export.py", "ledger/csv.py")
    commit(clone)
    assert "ledger/export.py has been renamed to ledger/csv.py" in make.hook(space, "SessionStart", folder=clone)
    assert NAMING in use(space, "ledger/csv.py", folder=clone, session="another")
    assert not Flag.objects.exists()


def test_a_file_that_is_gone_is_warned_of_and_flagged_once_main_has_lost_it(space, clone):
    make.rule(space, f"{NAMING} We run Node.js.")
    git(clone, "switch", "--create", "trial")
    git(clone, "rm", "ledger/export.py")
    commit(clone)
    assert make.hook(space, "SessionStart", folder=clone).count("is gone from this clone") == 1
    assert not Flag.objects.exists()
    git(clone, "branch", "--force", "main")
    make.hook(space, "SessionStart", folder=clone), make.hook(space, "SessionStart", folder=clone)
    assert [(each.reason, each.note) for each in Flag.objects.get().reports.all()] == [
        ("code_gone", "ledger/export.py")
    ]


def test_a_clone_with_no_remote_stays_itself_when_renamed_and_in_a_removed_worktree(space, clone):
    make.hook(space, "SessionStart", folder=clone)
    moved = clone.rename(clone.with_name("store"))
    assert {clones.identify_here(str(each)) for each in (moved, moved / ".claude/worktrees/gone")} == {"shop"}


def test_the_changed_files_go_with_a_deleted_message(space):
    make.hook(space, "UserPromptSubmit", "Draft my notice")
    use(space, "resignation.md", "Write")
    session = space.sessions.get()
    delete_messages(session, list(list_messages(session)))
    assert tables_holding("resignation") == []
