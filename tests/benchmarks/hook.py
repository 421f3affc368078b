"""How often the prompt hook gives a question its evidence, how often it leaves other prompts alone, and its time."""

import argparse
import json
import subprocess
import sys
from statistics import mean, median
from uuid import uuid4

from tests.benchmarks import public
from tests.benchmarks.recall import store_chat
from tests.benchmarks.rig import milliseconds, set_up_django
from tests.support.installation import COMMAND

ORDINARY = [
    "looks good, ship it",
    "can you explain what this regex does?",
    "add a docstring to the parser class",
    "no, use the other approach",
    "please update the README with the new install steps",
    "the tests pass locally but fail in docker, any idea why?",
    "remove the debug prints and clean up the imports",
    "what's the difference between these two branches?",
    "show me the diff",
    "try again with a longer timeout",
    "why is this query so slow?",
    "make it work for negative numbers too",
    "open a pull request and write a short description",
    "I think the problem is in the config loader. Have a look at how it reads the environment and tell me what "
    "you find.",
    "That didn't work. Same error as before. Could you add some logging so we can see what is going on?",
    "Let's start with the backend and then move on to the front end once that's done.",
    "revert that",
    "use a dictionary instead of a list here",
    "can you help me find a good name for this class?",
    "give me a summary of what you changed today",
    "is there a simpler way to do this?",
    "now do the same for the other three files",
    "I need a script that goes through all the photos in this folder and renames them by date",
    "move the helper functions to a separate file and add type hints",
    "what time zone does the server use?",
    "how long will the build take?",
    "Here is the error: TypeError: Cannot read properties of undefined (reading 'map') at UserList "
    "(src/components/UserList.tsx:42). It started after I changed the API response to return an object instead "
    "of an array. Fix it and check for other places that make the same assumption.",
    "sounds good, thank you",
    "bump the version and tag a release",
    "the login page looks broken on small screens",
]
TIMED = 15


def event(prompt):
    return {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid4()), "prompt": prompt}


def added_ids(space, prompt):
    from tests.support import make

    make.hook(space, "UserPromptSubmit", prompt, session=str(uuid4()), folder="", captures=False)
    return set(map(str, space.hook_events.latest("pk").additions.values_list("version__record__uuid", flat=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="LongMemEval")
    file, installation = parser.parse_args().file, set_up_django()
    from spaces.services import create_space

    found, silent, times, bare = [], [], [], []
    for number, (histories, [(question, keys)]) in enumerate(public.longmemeval(file)):
        ids = store_chat(space := create_space(str(number)), histories)
        found.append(bool(added_ids(space, question) & {ids.get(key) for key in keys}))
        silent += [not added_ids(space, prompt) for prompt in ORDINARY[number % 3 :: 3]]
        if number < TIMED:
            options = {"env": installation.env, "capture_output": True, "input": json.dumps(event(question)).encode()}
            times.append(milliseconds(subprocess.run, [*COMMAND, "hook", "codex", "--space", space.name], **options))
            bare.append(milliseconds(subprocess.run, [sys.executable, "-c", "import django.db.models"], **options))
    print(f"Evidence for {mean(found):.2f} of {len(found)}; silent on {mean(silent):.2f} of {len(silent)}")
    print(f"A hook takes {median(times):.0f} ms, {median(times) / median(bare):.1f}x importing Django's ORM")


if __name__ == "__main__":
    main()
