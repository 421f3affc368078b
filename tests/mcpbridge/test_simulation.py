from tests.mcpbridge.simulation import SUBJECTS, simulate
from tests.support.trials import short_and_long


@short_and_long("subjects", SUBJECTS[:3], SUBJECTS)
def test_helpful_experiences_rise_with_feedback_and_irrelevant_ones_stay_out(space, subjects):
    before, after = simulate(space, subjects)
    print(f"\nbefore: {before}\nafter: {after}")
    assert after["helpful in the top three"] > before["helpful in the top three"] + 0.3
    assert before["off topic"] == after["off topic"] == 0
