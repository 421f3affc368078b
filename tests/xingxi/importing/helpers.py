import io
import json

from tests.xingxi.importing.exports import lines
from xingxi.importing import formats
from xingxi.importing.inputs.files import InputFile
from xingxi.importing.report import Options
from xingxi.importing.run import Import


def input_file(name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return InputFile(name, len(data), lambda: io.BytesIO(data))


def import_files(space, files, **options):
    return Import(space, Options(**options)).run([input_file(name, content) for name, content in files.items()])


def read_log(*objects, name="log.jsonl"):
    """The conversation in a log that has no fault."""
    [conversation] = formats.parse(input_file(name, lines(*objects)))
    return conversation


def said(conversation):
    return [(turn.role, turn.text) for turn in conversation.turns]


def read_document(name, content):
    """A file's document, and the reasons that the report gives for what it lacks."""
    document, *skips = formats.parse(input_file(name, content))
    return document, [skip.reason for skip in skips]
