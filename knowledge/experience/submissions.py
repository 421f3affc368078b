"""An agent hands in what it learned."""

import re
from dataclasses import replace

from knowledge import memories
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from knowledge.models.lesson import Lesson
from knowledge.sources import add_source
from spaces.accounts import roles
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.lib.sentences import split
from spaces.models import Role, Space
from spaces.models.actor import AGENT, Actor
from spaces.quotes import Quote
from spaces.transactions import writes

EXTENSIONS = (
    "c cc cfg conf cpp cs css dart env go gradle h hpp html ini java js json jsx kt lock lua md mjs php properties "
    "proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml"
)
FILE_NAME = re.compile(
    rf"(?<![\w./\\:-])[\w./\\-]{{0,200}}\w\.(?:{'|'.join(EXTENSIONS.split())})(?![\w-]|\.\w)", re.ASCII
)


@writes
def submit(
    space: Space, kind: str, title: str, lesson: Lesson, *, actor: Actor = AGENT, origin: str = "", event: str = ""
) -> Memory:
    """Store an agent's lesson as a source, and propose a memory that cites it."""
    roles.require(space, Role.CONTRIBUTOR)
    lesson = _add_artifacts(lesson.checked())
    if not lesson.facts or not (title.strip() or kind == "experience"):
        raise AppError("Give a title and at least one fact that is not empty.")
    wording = Wording(title.strip() or limits.derive_title(lesson.body), lesson.body, kind, lesson.extras).checked()
    if (existing := memories.find_same_memory(space, wording)) and existing.record.citations.exists():
        return existing
    facts = "\n".join(f"{fact.type}: {fact.text}" for fact in lesson.facts)
    about = {
        "scope": " / ".join(lesson.scope.names),
        "files": ", ".join(lesson.scope.files),
        "artifacts": ", ".join(map(_describe_artifact, lesson.artifacts)),
        "tags": ", ".join(lesson.tags),
        "event": validation.check_line(event, "type", limits.LABEL, required=False),
    }
    text = "\n".join([facts, "", *(f"{name}: {value}" for name, value in about.items() if value)])
    source, _is_new = add_source(space, wording.title, text, Source.Channel.SUBMISSION, origin=origin, actor=actor)
    quotes = [Quote(source.record.current, start, end) for start, end in split(facts, limits.QUOTE)]
    return memories.propose(space, wording, quotes, Memory.Author.AGENT, actor=actor)


def _describe_artifact(artifact: dict[str, str]) -> str:
    reference = artifact["contentRef"]
    url = artifact.get("artifactUrl", reference)
    return reference if url == reference else f"{reference} ({url})"


def _add_artifacts(lesson: Lesson) -> Lesson:
    if lesson.artifacts:
        return lesson
    named = [path for fact in lesson.facts if fact.type == "action" for path in FILE_NAME.findall(fact.text)]
    artifacts = [
        {
            "artifactType": "file",
            "artifactRole": "modified" if path in lesson.scope.files else "mentioned",
            "contentRef": path,
        }
        for path in dict.fromkeys([*lesson.scope.files, *named])
    ]
    return replace(lesson, artifacts=artifacts).checked()


def find_submission(memory: Memory) -> Source | None:
    cited = memory.record.citations.values("version__record")
    return Source.objects.filter(pk__in=cited, channel=Source.Channel.SUBMISSION).first()
