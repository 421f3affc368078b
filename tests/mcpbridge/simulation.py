"""Invented experiences and a scripted agent that knows which of them help."""

import random
from statistics import mean

from knowledge import memories
from tests.support import make

SUBJECTS = ["redis", "postgres", "nginx", "kafka", "docker", "webpack", "oauth", "celery", "grpc", "terraform"]
TROUBLES = ["timeout", "deadlock", "leak"]
DETAILS = [
    "retry",
    "cache",
    "queue",
    "socket",
    "worker",
    "schema",
    "header",
    "buffer",
    "cursor",
    "thread",
    "mutex",
    "proxy",
    "batch",
    "shard",
]
PER_TOPIC, HELPFUL_PER_TOPIC, ROUNDS = 10, 2, 6


def simulate(space, subjects, seed=1):
    """The share of helpful experiences in the top three, and of off-topic ones served, before and after feedback."""
    rng = random.Random(seed)
    topics, subject_of, helpful = [(s, t) for s in subjects for t in TROUBLES], {}, set()
    for subject, trouble in topics:
        numbers = []
        for case in range(PER_TOPIC):
            text = f"Saw a {trouble} in {subject} near {' and '.join(rng.sample(DETAILS, rng.randint(2, 5)))}."
            draft = make.call(
                space, "memory_submit", title=f"{subject} case {case}", facts=[{"type": "observation", "text": text}]
            )
            numbers.append(memories.accept(memories.get_memory(space, draft["draftId"])).number)
        subject_of |= dict.fromkeys(numbers, (subject, trouble))
        helpful |= set(rng.sample(numbers, HELPFUL_PER_TOPIC))

    def work_through(give_feedback):
        on_top, off_topic = [], []
        for subject, trouble in topics:
            recall = make.call(space, "memory_recall", task=f"Fix the {subject} {trouble}")
            served = [item["knowledgeId"] for item in recall["items"]]
            good = [number in helpful and subject_of[number] == (subject, trouble) for number in served]
            on_top.append(sum(good[:3]) / HELPFUL_PER_TOPIC)
            off_topic += [subject_of[number][0] != subject for number in served]
            for number, is_good in zip(served, good, strict=True):
                # The agent reports on half of what it gets, and misjudges one in ten.
                if give_feedback and rng.random() < 0.5:
                    verdict = "helpful" if is_good != (rng.random() < 0.1) else "not_helpful"
                    make.call(space, "memory_feedback", knowledgeId=number, feedbackType=verdict)
        return {"helpful in the top three": mean(on_top), "off topic": mean(off_topic)}

    before = work_through(False)
    for _ in range(ROUNDS):
        work_through(True)
    return before, work_through(False)
