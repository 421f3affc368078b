"""Trials whose worth grows with their length run short in `make test`, and long in `make soak`."""

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test


def short_and_long(name, short, long):
    return pytest.mark.parametrize(name, [short, pytest.param(long, marks=pytest.mark.soak)])


def run_histories(machine, count, steps):
    """Runs a state machine. A failing history is shown as it is, since shrinking one takes minutes."""
    options = settings(max_examples=count, stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=options)
