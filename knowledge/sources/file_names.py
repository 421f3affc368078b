"""What a source's path says: the file name by which it is found, and the mail that it is attached to."""

import re
from pathlib import PureWindowsPath

from knowledge.models import Source

FILE_CHANNELS = (Source.Channel.FILE, Source.Channel.ATTACHMENT)
# Such as "graph.jsonl#Ada". The file's name says nothing of any one of its many parts.
PART_OF_FILE = re.compile(r"\.\w+#")
IN_A_MAIL = re.compile(r".*?(?:\.eml|#mail-\w+)(?=/)", re.IGNORECASE)


def choose_file_alias(channel: str, origin: str, title: str) -> str:
    file = PureWindowsPath(origin)  # It takes either separator.
    is_file = channel in FILE_CHANNELS and file.suffix and not PART_OF_FILE.search(origin)
    return file.name if is_file and title not in (file.name, file.stem) else ""


def find_mail_path(origin: str) -> str:
    """Return the path of an attachment's mail, or "" for any other source."""
    return mail[0] if (mail := IN_A_MAIL.match(origin)) else ""
