"""Real git clones."""

import subprocess

AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")


def git(folder, *words):
    subprocess.run(["git", *AUTHOR, "-C", folder, *words], check=True, capture_output=True)


def commit(folder, files=()):
    for name, text in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Work")
