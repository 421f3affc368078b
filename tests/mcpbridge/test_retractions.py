"""A change that waits is withdrawn when the person goes back on it, or names another successor."""

import pytest

from tests.mcpbridge.prompts import brief, list_rules, offer, say
from tests.support import make


def test_a_reversal_that_is_taken_back_no_longer_goes_with_the_memory(space):
    make.rule(space, "we use yarn here, not npm")
    code = offer(space, "we've switched from yarn to pnpm")
    say(space, "scratch that, we're staying on yarn")
    assert not space.changes.exists() and "has since said" not in brief(space)
    assert "taken back" in say(space, f"keep {code}")["reason"]


def test_a_later_reversal_replaces_one_that_was_left_unanswered(space):
    make.rule(space, "we use goose")
    say(space, "scrap goose, we're going with atlas")
    assert "systemMessage" not in say(space, "stop using goose", session="next")
    code = offer(space, "scrap goose, we're going with dbmate", session="later")
    assert ("dbmate" in brief(space), "atlas" in str(list_rules(space)), space.changes.count()) == (True, False, 1)
    say(space, f"keep {code}", session="later")
    assert list_rules(space) == ["scrap goose, we're going with dbmate"]


@pytest.mark.parametrize("prompt", ["scrap npm, we're going back to yarn", "we use yarn here, not npm"])
def test_an_unanswered_reversal_can_be_taken_back_in_another_session(space, prompt):
    make.rule(space, "we use yarn here, not npm")
    say(space, "we use npm here, not yarn")
    say(space, prompt, session="later")
    assert not space.changes.exists() and "has since said" not in brief(space)


@pytest.mark.parametrize(
    ("prompt", "options"),
    [
        ("always use yarn for the docs site", {}),
        ("let's go back to the yarn upgrade, we use it for docs", {}),
        ("we use yarn here, not npm", {"folder": "/work/blog"}),
    ],
)
def test_another_use_of_what_a_reversal_gave_up_does_not_take_it_back(space, prompt, options):
    make.rule(space, "we use yarn here, not npm")
    say(space, "we use npm here, not yarn")
    change = space.changes.get()
    say(space, prompt, session="later", **options)
    assert space.changes.filter(pk=change.pk).exists()


@pytest.mark.parametrize(
    ("rule", "reversal", "retraction"),
    [
        ("we deploy with Helm here", "we're dropping Helm, using Kustomize from now on", "nah never mind, keep helm"),
        ("调度我们定了用Airflow", "调度不用Airflow了，改用Dagster", "算了，还是继续用Airflow吧"),
        (
            "we decided to use Redis for the job queue",
            "we're moving the job queue to NATS",
            "actually scratch that, we're staying on Redis for the queue",
        ),
    ],
)
def test_a_reversal_is_taken_back_in_passing(space, rule, reversal, retraction):
    make.rule(space, rule)
    say(space, reversal)
    assert space.changes.exists()
    say(space, retraction)
    assert not space.changes.exists() and "has since said" not in brief(space)


@pytest.mark.parametrize("retraction", ["never mind, forget the Dramatiq thing", "算了，不用 Dramatiq 了"])
def test_to_give_up_only_the_successor_calls_a_reversal_off(space, retraction):
    make.rule(space, "Background jobs go through Celery")
    say(space, "Drop Celery, we're going with Dramatiq")
    assert "systemMessage" not in say(space, retraction)
    assert (space.changes.count(), space.memories.count(), "has since said" in brief(space)) == (0, 1, False)


def test_another_successor_takes_the_place_of_one_that_waits(space):
    make.rule(space, "We deploy to Heroku.")
    say(space, "Drop Heroku, we're going with Render")
    say(space, f"keep {offer(space, later := 'Scrap Render, we are going with Fly.io')}")
    assert (space.changes.count(), [each.partition(" (")[0] for each in list_rules(space)]) == (1, [later])


def test_another_successor_reaches_each_memory_whose_change_waits(space):
    for rule in ("we use yarn here", "run yarn lint first"):
        make.rule(space, rule)
    say(space, "we moved from yarn to pnpm")
    say(space, later := "scrap pnpm, we are going with bun")
    assert [each.record.current.body for each in space.changes.all()] == [later] * 2


@pytest.mark.parametrize(
    ("prompts", "left"),
    [
        (["scratch that"], 0),
        (["刚才那句当我没说"], 0),
        (["actually, make that Diesel instead of SeaORM"], 0),
        (["算了吧，当我没说"], 0),
        (["上面那条作废"], 0),
        (["前面我说的不算，不改了"], 0),
        (["ignore that warning"], 1),
        (["ignore that `unused import` warning"], 1),
        (["作废订单的按钮加一个确认框"], 1),
        (["不算运费的话总价是多少"], 1),
        (["算了一下还差三个接口"], 1),
        (["不改了，先提交"], 1),
        (["add a route", "scratch that"], 1),
    ],
)
def test_a_reversal_is_taken_back_by_words_that_only_point_at_it(space, prompts, left):
    make.rule(space, "We use sqlx for database access.")
    for prompt in ("we're switching from sqlx to SeaORM", *prompts):
        say(space, prompt)
    assert space.changes.filter(record__current__body__endswith="to SeaORM").count() == left


def test_a_rule_that_is_called_final_is_not_taken_back(space):
    assert offer(space, "订单金额一律用分。不改了")


def test_any_remark_against_a_successor_gives_it_up_if_another_follows(space):
    make.rule(space, "图表统一用 fl_chart")
    for prompt in ("fl_chart 不用了，换成 syncfusion", later := "syncfusion 要收费，改用 graphic"):
        say(space, prompt)
    assert (space.changes.get().record.current.body, space.memories.count()) == (f"{later} (图表)", 1)


@pytest.mark.parametrize(
    ("rule", "reversal", "retraction", "holding"),
    [
        (
            "Audit events go through Kafka",
            "we're dropping Kafka, events go over Pulsar now",
            "scratch that, we're staying on Kafka",
            "we're staying on Kafka (Audit events go through Kafka)",
        ),
        ("打包统一用 vite", "vite 不用了，换 rspack", "算了，还是用 vite", "还是用 vite"),
        (
            "We release on Mondays",
            "we release on Fridays now, not Mondays",
            "never mind, back to Mondays",
            "back to Mondays (We release on Mondays)",
        ),
        (
            "We use MySQL for orders and Solr for search",
            "we replaced Solr with Typesense",
            "actually no, Typesense is off, back to Solr",
            "Typesense is off, back to Solr (Solr for search) (Otherwise as before: We use MySQL for orders",
        ),
        (
            "地图统一用 leaflet",
            "leaflet 不用了，换成 mapbox",
            "还是换回 leaflet 吧",
            "还是换回 leaflet 吧 （其余照旧：地图",
        ),
    ],
)
def test_to_go_back_on_a_change_that_was_kept_is_the_next_change(space, rule, reversal, retraction, holding):
    make.rule(space, rule)
    for prompt in (reversal, retraction):
        say(space, f"keep {offer(space, prompt, session=prompt)}", session=prompt)
    [given] = list_rules(space)
    assert (given.startswith(holding), space.memories.count()) == (True, 1)


@pytest.mark.parametrize("prompt", ["we're staying on MySQL", "we're staying on Solr for the log archive"])
def test_to_stay_with_what_a_change_left_alone_changes_nothing(space, prompt):
    make.rule(space, "We use MySQL for orders and Solr for search")
    say(space, f"keep {offer(space, 'we replaced Solr with Typesense')}")
    say(space, prompt)
    assert space.changes.count() == 1
