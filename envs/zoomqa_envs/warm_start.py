"""A head start for the policy, from where the reference answers' words are found."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy, normalize
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.selectors.lexical import RegionTable, distinct, idf
from zoomqa.settings import SelectorSettings
from zoomqa.text.questions import is_yes_or_no
from zoomqa.text.words import content_terms
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import QuestionBank, ShortlistBank
from zoomqa_envs.scorer import Scorer

_BATCH_QUESTIONS = 32
_LEARNING_RATE = 3e-3
_ADAPTING_RATE = 1e-3  # For a scorer that has learned already.
_LENGTH_JITTER = 0.15
_LEAST_OVERLAP = 0.2  # With less, the answer's words are not in the document.
_NEARNESS_SHARPNESS = 4
_ANSWER_SHARPNESS = 3
_ANCHOR_SHARPNESS = 10
_ANCHOR_REACH = 3  # Regions on either side of the answer.
_FAR_ANCHOR_WEIGHT = 0.02
_ANCHOR_SHARE = 0.3
_PICKER_RATE = 5e-3
_LEAST_RECALL = 0.4  # With less, the answer is not on the shortlist.
_RECALL_SHARPNESS = 6


def warm_scorer(scorer: Scorer, bank: QuestionBank, settings: SelectorSettings) -> None:
    """Minimises the cross-entropy between the scorer's first pick and `target`."""
    generator, passes = np.random.default_rng(settings.seed), settings.warm_start
    targets = [target(bank, question) for question in range(len(bank))]
    batches = _batches_of_like_length([len(each) for each in targets], generator)
    steps = np.concatenate([generator.permutation(len(batches)) for _ in range(passes)])
    rate = _LEARNING_RATE if settings.start == "untrained" else _ADAPTING_RATE
    optimizer = torch.optim.AdamW(scorer.parameters(), rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(steps))
    for step in tqdm(steps, desc="warm start", unit="batch", disable=None, leave=False):
        batch = batches[step]
        features = _padded([bank.features(question) for question in batch])
        present = _padded([np.ones(len(targets[question]), dtype=bool) for question in batch])
        logits = scorer(features, present)
        loss = cross_entropy(logits, _padded([targets[question] for question in batch]))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def warm_picker(picker: Picker, bank: ShortlistBank, settings: SelectorSettings) -> None:
    """Minimises the cross-entropy between its relevances and each candidate's recall, sharpened."""
    generator = np.random.default_rng(settings.seed)
    recalls = _padded([_recalls(bank, question) for question in range(len(bank))])
    features = _padded([bank.features(question) for question in range(len(bank))])
    present = _padded([np.ones(len(bank.candidates(q)), bool) for q in range(len(bank))])
    found = np.flatnonzero(recalls.amax(dim=1) >= _LEAST_RECALL)
    targets = normalize(recalls**_RECALL_SHARPNESS, p=1)
    batches = [
        list(batch)
        for _ in range(settings.warm_start)
        for batch in batched(generator.permutation(found).tolist(), _BATCH_QUESTIONS)
    ]
    optimizer = torch.optim.AdamW(picker.parameters(), _PICKER_RATE, weight_decay=0)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(batches))
    for batch in batches:
        log_probabilities = picker.log_probabilities(features[batch], present[batch])
        loss = -(targets[batch] * log_probabilities).sum(dim=1).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def _recalls(bank: ShortlistBank, question: int) -> np.ndarray:
    """Of each candidate alone."""
    recall = bank.reward("recall", question)
    return np.array([recall.score([pick]) for pick in range(len(recall.candidates))], np.float32)


def _batches_of_like_length(
    lengths: Sequence[int], generator: np.random.Generator
) -> list[np.ndarray]:
    """With some jitter, so that a batch holds several documents."""
    jitter = generator.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths))
    order = np.argsort(np.array(lengths) * jitter)
    return np.array_split(order, math.ceil(len(lengths) / _BATCH_QUESTIONS))


def target(bank: QuestionBank, question: int) -> np.ndarray:
    """Mostly the region with the answer's words, where the question is matched nearby.

    The rest goes to that match, which the reader needs in order to recognise the answer.
    """
    answer = _answer_distribution(bank, question)
    window = np.ones(2 * _ANCHOR_REACH + 1)
    beside_answer = np.convolve(np.pad(answer, _ANCHOR_REACH), window, "valid")
    match = np.exp(_ANCHOR_SHARPNESS * bank.column(question, "match_gap"))
    anchor = match * (beside_answer + _FAR_ANCHOR_WEIGHT)
    return ((1 - _ANCHOR_SHARE) * answer + _ANCHOR_SHARE * anchor / anchor.sum()).astype(np.float32)


def _answer_distribution(bank: QuestionBank, question: int) -> np.ndarray:
    example = bank.examples[question]
    if not example.answers or is_yes_or_no(example.answers[0]):  # No words show where it is.
        return np.zeros(len(bank.regions[question]))
    overlap = _answer_overlap(bank, question)
    if overlap.max() < _LEAST_OVERLAP:
        return np.zeros_like(overlap)
    nearness = np.exp(_NEARNESS_SHARPNESS * bank.column(question, "match_around_gap"))
    weights = (overlap * nearness) ** _ANSWER_SHARPNESS
    return weights / weights.sum()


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
