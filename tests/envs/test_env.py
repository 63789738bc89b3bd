import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from support import EXAMPLES, SMALL_READER, EchoReader, Says, write_lines
from zoomqa import Document, Index, ZoomQA, ZoomQAError
from zoomqa.readers.chat import ChatReader
from zoomqa.selectors.shortlist import FEATURES, REGION_FEATURES

ENV = "zoomqa_envs:RegionSelection-v1"
PAPER = {"may_stop": False, "word_price": 0}
CONTEXT = "Rain fell. The red fox ran. Hens sat. Night came."


@pytest.fixture
def dataset(tmp_path):
    rows = [
        {"id": "long", "question": "Who ran?", "context": CONTEXT, "answer": "the red fox"},
        {"id": "short", "question": "What fell?", "context": "Snow fell.", "answer": "snow fell"},
    ]
    return write_lines(tmp_path / "table.jsonl", rows)


def make(dataset, **options):
    return gymnasium.make(
        ENV, dataset=dataset, **PAPER | {"reader": EchoReader(), "sample_size": 2} | options
    )


def rollout(env, seed):
    env.action_space.seed(seed)
    observation, info = env.reset(seed=seed)
    steps = [info]
    for _ in range(12):
        steps.append(env.step(env.action_space.sample(observation["action_mask"])))
        observation = env.reset()[0] if steps[-1][2] else steps[-1][0]
    return steps


def test_it_passes_gymnasiums_checker_with_a_real_reader():
    check_env(make(EXAMPLES / "val.csv", reader=SMALL_READER, render_mode="ansi").unwrapped)


def test_a_seed_repeats_a_rollout_and_pickling_keeps_it():
    env = make(EXAMPLES / "val.csv", reader=SMALL_READER)
    first = rollout(env, seed=1)
    assert data_equivalence(first, rollout(env, seed=1), exact=True)
    assert data_equivalence(first, rollout(pickle.loads(pickle.dumps(env)), seed=1), exact=True)
    assert not data_equivalence(first, rollout(env, seed=2))


@pytest.mark.parametrize(("doubt", "rewards"), [(0.9, [0, 1]), (0.1, [1, 0])])
def test_a_refusal_is_rewarded_only_where_there_is_no_answer(tmp_path, doubt, rewards):
    rows = [
        {"id": id_, "question": "Who ran?", "context": "The fox ran.", "answer": answer}
        for id_, answer in (("stated", "the fox"), ("unstated", None))
    ]
    table = write_lines(tmp_path / "table.jsonl", rows)
    env = make(table, reader=Says("the fox", doubt=doubt), unanswerable=True)
    for row, reward in zip(rows, rewards, strict=True):
        env.reset(options={"question_id": row["id"]})
        assert env.step(0)[1] == reward


def test_the_answer_is_the_one_that_a_user_would_get(tmp_path):
    class Repeats(EchoReader, ChatReader):
        pass

    row = {"question": "Who ran?", "context": "# Foxes\n\nThe fox ran.", "answer": "the fox"}
    env = make(write_lines(tmp_path / "table.jsonl", [row]), reader=Repeats())
    env.reset()
    qa = ZoomQA(reader=Repeats(), min_confidence=0)
    user = qa.ask(row["question"], Document("1", row["context"]))
    assert user.answer == "## Foxes\nThe fox ran."  # In the layout that this reader asks for.
    assert env.step(0)[4]["answer"].endswith(user.answer)


def test_an_episode(dataset):
    env = make(dataset, render_mode="ansi")
    env.reset(options={"question_id": "long"})
    observation, reward, terminated, _, _ = env.step(2)
    assert (reward, terminated) == (0, False)
    assert observation["action_mask"].tolist() == [1, 1, 0, 1]
    _, reward, terminated, _, info = env.step(1)
    assert terminated
    assert info["answer"] == "The red fox ran. Hens sat."  # In document order.
    # Unigrams and the common subsequence: P 3/6, R 1. Bigrams: P 2/5, R 1.
    assert reward == pytest.approx((2 / 3 + 4 / 7 + 2 / 3) / 3)
    assert "[2] Hens sat.\n  [1] The red fox ran.\nAnswer:" in env.render()


def test_a_masked_action_wastes_its_step(dataset):
    env = make(dataset)
    env.reset(options={"question_id": "long"})
    env.step(0)
    info = env.step(0)[4]
    assert (info["invalid_action"], info["answer"]) == (True, "Rain fell.")


def test_a_short_document_ends_early(dataset):
    env = make(dataset)
    assert env.reset(options={"question_id": "short"})[0]["action_mask"].tolist() == [1, 0, 0, 0]
    assert env.step(0)[1:3] == (1, True)


def test_a_long_document_is_never_cut_off(tmp_path):
    row = {
        "question": "What is last?",
        "context": "Go on. " * 1500 + "The end.",
        "answer": "the end",
    }
    dataset = write_lines(tmp_path / "table.jsonl", [row])
    env = make(dataset, sample_size=1)
    env.reset()
    assert env.step(1500)[1] == 1
    with pytest.raises(ZoomQAError, match="1501 regions, more than max_regions=512"):
        make(dataset, max_regions=512)


def test_the_vector_form_reads_once_a_step_and_remembers(tmp_path):
    row = {"question": "Who ran?", "context": CONTEXT, "answer": "the red fox ran"}
    reader = EchoReader()
    envs = gymnasium.make_vec(
        ENV,
        3,
        dataset=write_lines(tmp_path / "t.jsonl", [row]),
        reader=reader,
        sample_size=1,
        **PAPER,
    )
    assert envs.reset(seed=0)[0] in envs.observation_space
    assert envs.step(np.array([1, 0, 1]))[1].tolist() == [1, 0, 1]
    observation, rewards, terminated, _, _ = envs.step(np.array([3, 3, 3]))  # Only resets.
    assert observation["action_mask"].all()
    assert not rewards.any()
    assert not terminated.any()
    assert envs.step(np.array([0, 1, 2]))[1].tolist() == [0, 1, 0]
    assert reader.calls == [["The red fox ran.", "Rain fell."], ["Hens sat."]]


def test_draws_repeat_a_question_and_a_pass_deals_them_all():
    envs = gymnasium.make_vec(ENV, 22, dataset=EXAMPLES / "val.csv", reader=EchoReader(), draws=2)
    questions = envs.reset(seed=0)[1]["question_id"].tolist()
    assert questions[::2] == questions[1::2]
    assert len(set(questions)) == 11


def test_an_index_and_theta_reach_the_observation(dataset, tmp_path):
    pairs = write_lines(tmp_path / "pairs.jsonl", [{"cause": "hens", "effect": "the fox ran far"}])
    Index(tmp_path / "index").update(relations=[pairs])

    def marked(theta):
        env = make(dataset, index=tmp_path / "index", theta=theta)
        features = env.reset(options={"question_id": "long"})[0]["features"]
        return (features[:, REGION_FEATURES.index("cause_words")] > 0).tolist()

    assert marked(theta=0.5) == [False, False, True, False]
    assert marked(theta=0.7) == [False] * 4


def test_an_agent_sees_its_picks_and_may_stop_at_a_price_for_each_word(dataset):
    env = gymnasium.make(ENV, dataset=dataset, reader=Says("the red fox"), word_price=0.1)
    check_env(env.unwrapped, skip_render_check=True)
    stop = env.action_space.n - 1
    observation, _ = env.reset(options={"question_id": "long"})
    assert observation["features"].shape == (4, 76)
    assert observation["action_mask"].tolist() == [1, 1, 1, 1, 0]
    assert env.step(stop)[4]["invalid_action"]
    observation, *_ = env.step(1)
    assert observation["picked"].tolist() == [0, 1, 0, 0]
    assert observation["action_mask"].tolist() == [1, 0, 1, 1, 1]
    _, reward, terminated, _, info = env.step(stop)
    assert (terminated, info["words"], info["answer_reward"]) == (True, 4, 1)
    assert reward == pytest.approx(1 - 4 * 0.1)


def test_recall_needs_no_reader_and_judges_the_picks_together(tmp_path):
    row = {"question": "Who did what?", "context": CONTEXT, "answer": "Yes, red fox; hens sat"}
    table = write_lines(tmp_path / "table.jsonl", [row])
    env = gymnasium.make(ENV, dataset=table, reward="recall", reader="no such", word_price=0.01)

    def reward(*picks):
        env.reset()
        return [env.step(action)[1] for action in (*picks, 4)][-1]

    # The reference has four words and three pairs. "Yes" is not looked for.
    assert reward(0) == pytest.approx(-0.02)
    assert reward(1) == pytest.approx((2 / 4 + 1 / 3) / 2 - 0.04)
    assert reward(1, 2) == pytest.approx((1 + 2 / 3) / 2 - 0.06)


def test_a_shortlist_offers_whole_passages_and_shows_what_a_pick_has_covered(tmp_path):
    context = "Rain fell. It was cold.\n\nThe red fox ran. It hid.\n\nNight came."
    row = {"question": "Where did the fox go?", "context": context, "answer": "It hid"}
    table = write_lines(tmp_path / "table.jsonl", [row])
    env = gymnasium.make(ENV, dataset=table, reward="recall", shortlist="passages", word_price=0)
    check_env(env.unwrapped, skip_render_check=True)
    new_terms = FEATURES.index("new_terms")
    before = env.reset()[0]["features"]
    assert len(before) == 3
    assert before[0, new_terms] > 0
    assert not env.step(0)[0]["features"][:, new_terms].any()
    _, reward, _, _, info = env.step(3)
    assert (reward, info["words"]) == (1, 6)


def test_without_autoreset_an_ended_episode_waits_and_is_paid_once(dataset):
    options = {"reward": "recall", "word_price": 1, "autoreset": False, "draws": 2}
    envs = gymnasium.make_vec(ENV, 4, dataset=dataset, **options)
    is_short = envs.reset(seed=0)[1]["question_id"] == "short"
    _, first, ended, *_ = envs.step(np.zeros(4, int))
    assert ended.tolist() == (first != 0).tolist() == is_short.tolist()
    _, second, ended, *_ = envs.step(np.full(4, 4))
    assert ended.all()
    assert (second != 0).tolist() == (~is_short).tolist()
