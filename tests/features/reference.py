"""The features' definitions in plain Python, which share no code with the C++."""

import math
from collections import Counter

import numpy as np

MASK = 2**64 - 1
WINDOW, HISTORY, EMBEDDING, HIDDEN, JUMPS = 4, 4, 64, 192, 32
GROUP_OF_SLOT = [0, 0, 0, 0, 1, 2, 2, 2, 2, 3, 3, 3, 4, 3, 0]
BEFORE, AFTER, START, FIRST_JUMP, FIRST_COVERAGE, FIRST_WORD = 0, 1, 2, 3, 35, 291


def ngrams(words, order):
    return [tuple(words[at : at + order]) for at in range(len(words) - order + 1)]


def neighbour_values(pairs, source, runs):
    """For each order, the worth of the n-grams within the `runs` of words."""

    def terms(words):
        return {*ngrams(words, 1), *ngrams(words, 2)}

    counts = Counter(term for known, _ in pairs for term in terms(known))

    def square(own):
        return sum(math.log(len(pairs) / max(counts[term], 1)) ** 2 for term in own)

    def worth(ngram):
        return max(
            (
                shared / math.sqrt(square(terms(known)) * square(terms(source)))
                for known, target in pairs
                if ngram in ngrams(target, len(ngram))
                and (shared := square(terms(known) & terms(source)))
            ),
            default=0,
        )

    return [sum(worth(each) for run in runs for each in ngrams(run, n)) for n in (1, 2, 3, 4)]


def sparse_counts(entry):
    """Of a translation whose words are the models' units."""
    source, words, links = entry.source, entry.words, entry.alignment
    names = [f"pair {source[i]} {words[j]}" for i, j in links]
    names += [f"deleted {w}" for i, w in enumerate(source) if i not in dict(links)]
    names += [f"inserted {w}" for j, w in enumerate(words) if all(j != to for _, to in links)]
    names += [f"word {word}" for word in words]
    names += [f"bigram {first} {second}" for first, second in ngrams(words, 2)]

    def shape(side):
        text = "".join("w" if isinstance(part, str) else str(part + 1) for part in side)
        return "".join(char for at, char in enumerate(text) if text[at : at + 2] != "ww")

    names += [
        f"shape {step.model} {shape(step.source)} {shape(step.target)}"
        for step in entry.derivation
        if step.kind == "table"
    ]
    return Counter(names)


def _mix(value):
    value = (value ^ value >> 32) * 0xBF58476D1CE4E5B9 & MASK
    return value ^ value >> 29


def _key(word):
    key = 2
    for byte in word.encode():
        key = _mix((_mix(key + 1) * 31 + byte) & MASK)
    return key


class Network:
    """A joint network with random weights, and the bytes that store it."""

    def __init__(self, seed, is_inverse, is_backward, source_words, target_words):
        random = np.random.default_rng(seed)
        self.is_inverse, self.is_backward = is_inverse, is_backward
        self.name = ("source" if is_inverse else "target") + "_backward" * is_backward
        self.stored, self.lexicons, count = bytes([is_inverse, is_backward]), [], FIRST_WORD
        for words in source_words, target_words:
            keys = np.array([0, *map(_key, words)], "<u8")
            self.stored += bytes([len(keys)]) + keys.tobytes()
            self.lexicons.append({word: count + at for at, word in enumerate([None, *words])})
            count += len(keys)
        constants = random.uniform(-1, 0, (count, 2)).astype("<f4")
        self.stored += constants.tobytes()
        self.constants = constants.sum(axis=1)

        def matrix(*shape):
            steps, scale = random.integers(-127, 128, shape, "i1"), np.float32(2**-9)
            self.stored += b"".join(scale.tobytes() + row.tobytes() for row in steps)
            return steps * float(scale)

        self.embeddings = matrix(count, EMBEDDING)
        self.gates = matrix(len(GROUP_OF_SLOT), EMBEDDING)
        self.hidden = matrix(5 * EMBEDDING, HIDDEN)
        self.output = matrix(HIDDEN, EMBEDDING + JUMPS)
        self.word_jumps = matrix(EMBEDDING, JUMPS)

    def values(self, source, target, links):
        """The log probabilities of the words and of the jumps."""
        given, predicted = (
            [lexicon.get(word, lexicon[None]) for word in words]
            for lexicon, words in zip(self.lexicons, (source, target), strict=True)
        )
        if self.is_inverse:
            given, predicted, links = predicted, given, [(j, i) for i, j in links]
        if self.is_backward:
            given, predicted = given[::-1], predicted[::-1]
            links = [(len(given) - 1 - i, len(predicted) - 1 - j) for i, j in links]
        centres = [-1]
        for at in range(len(predicted)):
            linked = min((j for _, j in links if j >= at), default=None)
            own = sorted(i for i, j in links if j == linked)
            centres.append(own[(len(own) - 1) // 2] if own else centres[-1])
        sizes = [*range(8), *(size for size in range(8, 15) for _ in range(3))]
        jumps = [1, *(16 + np.sign(step) * sizes[abs(step)] for step in np.diff(centres)), 0]
        padded = [BEFORE] * (WINDOW + 1) + given + [AFTER] * WINDOW
        history = [START] * (HISTORY + 1) + predicted

        words = moves = 0
        for at, centre in enumerate(centres):
            covered = {i for i, j in links if j < at - 1}
            bits = [any(covered.isdisjoint({i, i + 1}) for i in range(centre - 3))]
            bits += [i in covered for i in range(centre - 3, centre + 4)]
            tokens = [*padded[centre + 1 :][: 2 * WINDOW + 1], *history[at : at + HISTORY]]
            tokens += [FIRST_JUMP + jumps[at], FIRST_COVERAGE + int(np.packbits(bits)[0])]
            groups = np.zeros((5, EMBEDDING))
            np.add.at(groups, GROUP_OF_SLOT, self.embeddings[tokens] * self.gates)
            output = np.maximum(groups.ravel() @ self.hidden, 0) @ self.output
            word = history[at + HISTORY]
            if at > 0:
                words += output[:EMBEDDING] @ self.embeddings[word] + self.constants[word]
            scores = output[EMBEDDING:] + self.embeddings[word] @ self.word_jumps
            moves += scores[jumps[at + 1]] - np.logaddexp.reduce(scores)
        return {f"network.{self.name}": words, f"network.{self.name}_jumps": moves}
