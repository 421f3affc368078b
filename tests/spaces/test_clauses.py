import pytest

from spaces.lib.clauses import find_remainder, split_clauses


@pytest.mark.parametrize(
    "marked",
    [
        "[I live in Leeds] and [I am allergic to peanuts.]",
        "[I live in Leeds], [have a cat] and [speak French.]",
        "[I'm vegetarian] but [my son eats fish]; [we own a cat.]",
        "[Rent is 1,200] and [the database runs on Postgres.]",
        "[I live in Leeds] — [Tom breeds alpacas.]",
        "[I am allergic to shrimp and roasted peanuts.]",
        "[I live and work in Leeds.]",
        "[My wife and I live in Leeds, UK, by the river.]",
        "[If I move, I will sell the car and I will cycle.]",
        "[In 2020, I moved to Leeds, where I have a flat.]",
        "[我住在杭州]，[对花生过敏。]",
        "[我住在杭州],[对花生过敏]",
        "[我住在杭州]而且[对花生过敏]",
        "[我住在杭州] [养了一只猫]",
        "[从去年开始，我住在杭州]，但是[我妈住在北京。]",
        "[我喜欢苹果、香蕉和梨]；[不吃辣。]",
        "[如果我搬家，就卖车。]",
    ],
)
def test_a_text_is_cut_into_clauses_that_stand_alone(marked):
    text = marked.replace("[", "").replace("]", "")
    expected = [part.partition("]")[0] for part in marked.split("[")[1:]]
    assert [text[start:end] for start, end in split_clauses(text)] == expected


@pytest.mark.parametrize(
    ("text", "taken", "rest"),
    [
        ("I live in Leeds and I keep bees.", "I live in Leeds", ["I keep bees."]),
        ("I live in Leeds, and I keep bees.", "I keep bees.", ["I live in Leeds"]),
        ("我住在杭州，而且对花生过敏。", "我住在杭州", ["对花生过敏。"]),
        ("我住在杭州，对花生过敏。", "对花生过敏。", ["我住在杭州"]),
    ],
)
def test_what_remains_has_no_dangling_conjunction(text, taken, rest):
    span = text.index(taken), text.index(taken) + len(taken)
    assert [text[start:end] for start, end in find_remainder(text, [span])] == rest


def test_a_title_before_a_name_ends_no_clause():
    assert split_clauses("My supervisor is Dr. Lee.") == [(0, 25)]
