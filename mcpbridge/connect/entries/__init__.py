"""The things that a connection puts in a host's files. Each remembers what it displaced, and can put that back."""

from typing import Annotated

from pydantic import Field

from mcpbridge.connect.entries.hook import Hook
from mcpbridge.connect.entries.values import Container, HooksVersion, Plugin, Server, SkillFile, StartupWait

__all__ = ["AnyEntry", "Container", "Hook", "HooksVersion", "Plugin", "Server", "SkillFile", "StartupWait"]

AnyEntry = Annotated[
    Container | HooksVersion | Server | StartupWait | SkillFile | Plugin | Hook, Field(discriminator="kind")
]
