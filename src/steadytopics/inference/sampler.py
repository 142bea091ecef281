"""The Gibbs sweep for LDA (Griffiths and Steyvers 2004), on sixteen documents at once.

Word-topic counts stay as they were when the sweep began, less the token's own count, while each
document's counts are live. Documents are then independent, so a *bundle* of sixteen can share every
instruction: lane i of each vector belongs to document i. A bundle's tokens are interleaved, and its
shorter documents end in `PADDING`:

    words = [a0 b0 ... p0 | a1 b1 ... p1 | a2 PADDING ... PADDING]

Indices are unsigned because Numba tests signed ones for wrap-around.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from steadytopics.inference.kernels import kernel
from steadytopics.inference.lanes import LANES, below, load, spread, store, transpose_rows
from steadytopics.inference.noise import scramble, uniform

PADDING = 0  # Row 0 of the word-topic table is spare, and word w has row w + 1.
MOVE = np.dtype([("word", np.uint32), ("old", np.uint16), ("new", np.uint16)])


class Bundles(NamedTuple):
    offsets: np.ndarray  # (bundles + 1,) where each bundle's tokens start
    words: np.ndarray  # (slots,) uint32, rows of the word-topic table
    topics: np.ndarray  # (slots,) uint16, the assignments
    documents: np.ndarray  # (bundles, 16) each lane's document
    keys: np.ndarray  # (bundles, 16) uint64, each lane's random stream


@kernel
def sweep(
    bundles: Bundles,
    first: int,
    last: int,
    number: int,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    pull: np.ndarray,
    scratch: np.ndarray,
    moves: np.ndarray,
) -> np.int64:
    """Redraw every token of bundles `first` to `last`, and return how many `moves` were written.

    p(topic k) is proportional to (n_dk + alpha_k + pull_dk) (n_wk + beta) / totals_k, with the token
    itself left out of all three counts. `totals` includes beta times the vocabulary size. `pull` is
    (documents, topics) or empty. `scratch` is (2 * width + 1, 16).
    """
    offsets, words, topics, documents, keys = bundles
    topic_count, width = len(alpha), word_topic.shape[1]
    mixture, weights, draws = scratch[:width], scratch[width:-1], scratch[-1]
    one, smoothing = float32(1), float32(beta)
    scale = np.zeros(width, float32)
    own_scale = np.zeros(width, float32)
    for topic in range(topic_count):
        scale[topic] = 1 / totals[topic]
        own_scale[topic] = (totals[topic] / (totals[topic] - 1)) if totals[topic] > 1 else 1
    streams = np.empty(LANES, uint64)
    moved = uint64(0)

    for bundle in range(first, last):
        start, end = offsets[bundle], offsets[bundle + 1]
        for lane in range(LANES):
            streams[lane] = scramble(keys[bundle, lane], uint64(number))
            for topic in range(topic_count):
                extra = pull[documents[bundle, lane], topic] if len(pull) else float32(0)
                mixture[topic, lane] = alpha[topic] + extra
        for slot in range(uint64(start), uint64(end)):
            mixture[topics[slot], slot % uint64(LANES)] += float32(words[slot] != PADDING)

        for step in range(start, end, LANES):
            for column in range(0, width, LANES):
                transpose_rows(word_topic, words, step, column, weights)
            for lane in range(LANES):
                old = topics[uint64(step + lane)]
                count = word_topic[words[uint64(step + lane)], old]
                weights[old, lane] = (float32(count - 1) + smoothing) * own_scale[old] - smoothing
                mixture[old, lane] -= one
            for lane in range(LANES):
                draws[lane] = uniform(streams[lane], uint64(step - start))

            # Turn the counts into running sums of the weights, and count the sums below the draw.
            running = spread(0)
            for topic in range(uint64(topic_count)):
                at = topic * LANES
                running += (load(weights, at) + spread(smoothing)) * spread(scale[topic]) * load(mixture, at)
                store(weights, at, running)
            limit, chosen = running * load(draws, 0), spread(0)
            for at in range(0, (topic_count - 1) * LANES, LANES):
                chosen += below(load(weights, at), limit)
            store(draws, 0, chosen)

            for lane in range(LANES):
                token = uint64(step + lane)
                word, old, new = words[token], topics[token], np.uint16(np.int32(draws[lane]))
                topics[token] = new
                mixture[new, lane] += one
                move = moves[moved]
                move.word, move.old, move.new = word, old, new
                moved += uint64((old != new) & (word != PADDING))
    return np.int64(moved)


@kernel
def apply_moves(moves: np.ndarray, word_topic: np.ndarray, topic_sizes: np.ndarray) -> None:
    for move in moves:
        word_topic[move.word, move.old] -= 1
        word_topic[move.word, move.new] += 1
        topic_sizes[move.old] -= 1
        topic_sizes[move.new] += 1


@kernel
def count_document_topics(bundles: Bundles, first: int, last: int, counts: np.ndarray) -> None:
    """`counts` is (last - first, 16, topics)."""
    offsets, words, topics, _, _ = bundles
    for bundle in range(first, last):
        for slot in range(uint64(offsets[bundle]), uint64(offsets[bundle + 1])):
            counts[bundle - first, slot % uint64(LANES), topics[slot]] += words[slot] != PADDING
