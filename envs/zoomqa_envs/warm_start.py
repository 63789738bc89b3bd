"""A head start for the policy, from where the reference answers' words are found."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from zoomqa.selectors.features import FEATURES
from zoomqa.selectors.lexical import RegionTable, distinct, idf
from zoomqa.text.words import content_terms
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import QuestionBank

_BATCH_QUESTIONS = 32
_LEARNING_RATE = 3e-3
_LEAST_OVERLAP = 0.2
_ANCHOR_SHARE = 0.3


def warm_start(policy: Policy, bank: QuestionBank, *, passes: int, seed: int) -> None:
    """Minimises the cross-entropy between the policy's first pick and `target`."""
    generator = np.random.default_rng(seed)
    targets = [target(bank, question) for question in range(len(bank))]
    # Documents of like length share a batch, with some jitter so that it holds several.
    order = np.argsort([len(t) * generator.uniform(0.85, 1.15) for t in targets])
    batches = np.array_split(order, -(-len(order) // _BATCH_QUESTIONS))
    steps = np.concatenate([generator.permutation(len(batches)) for _ in range(passes)])
    optimizer = torch.optim.AdamW(policy.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(steps))
    for step in tqdm(steps, desc="warm start", unit="batch", disable=None, leave=False):
        batch = batches[step]
        present = _padded([np.ones(len(targets[question]), dtype=bool) for question in batch])
        logits, _ = policy(_padded([bank.features(question) for question in batch]), present)
        loss = torch.nn.functional.cross_entropy(logits, _padded([targets[q] for q in batch]))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def target(bank: QuestionBank, question: int) -> np.ndarray:
    """Mostly the region with the answer's words, where the question is matched nearby.

    The rest goes to that match, which the reader needs in order to recognise the answer.
    """
    features = bank.features(question)
    overlap = _answer_overlap(bank, question)
    nearness = np.exp(4 * features[:, FEATURES.index("match_around_gap")])
    answer = (overlap * nearness) ** 3 * (overlap.max() >= _LEAST_OVERLAP)
    answer /= max(answer.sum(), 1e-12)
    beside_answer = np.convolve(np.pad(answer, 3), np.ones(7), "valid")
    anchor = np.exp(10 * features[:, FEATURES.index("match_gap")]) * (beside_answer + 0.02)
    return ((1 - _ANCHOR_SHARE) * answer + _ANCHOR_SHARE * anchor / anchor.sum()).astype(np.float32)


def _answer_overlap(bank: QuestionBank, question: int) -> np.ndarray:
    """The share of a reference's terms in each region, leaving out those the question gives."""
    example = bank.examples[question]
    table = RegionTable(bank.queries[question].passages, bank.chunk_words)
    given = set(content_terms(example.question))
    overlaps = []
    for answer in example.answers:
        terms = distinct(content_terms(answer))
        present = table.counts([term for term in terms if term not in given] or terms) > 0
        weights = idf(present)
        overlaps.append(weights @ present / max(weights.sum(), 1e-6))
    return np.max(overlaps, axis=0)


def _padded(rows: Sequence[np.ndarray]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
