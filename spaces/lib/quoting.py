"""Joins words into a line for this computer's shell."""

import os
import shlex
import subprocess

IS_WINDOWS = os.name == "nt"


def join(*words: object) -> str:
    return (subprocess.list2cmdline if IS_WINDOWS else shlex.join)(list(map(str, words)))


def join_with_variables(variables: dict[str, str], *words: object) -> str:
    setting = [
        f'set "{name}={value}" &&' if IS_WINDOWS else f"{name}={join(value)}" for name, value in variables.items()
    ]
    return " ".join([*setting, join(*words)])
