"""Joins words into a line for this computer's shell."""

import os
import shlex
import subprocess

IS_WINDOWS = os.name == "nt"


def join(*words: object) -> str:
    return (subprocess.list2cmdline if IS_WINDOWS else shlex.join)(list(map(str, words)))
