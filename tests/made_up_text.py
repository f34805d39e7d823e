"""Random parallel text in made-up languages, in which a sentence is translated word by word."""

import random

LATIN, CYRILLIC = "abcdefghiklmnoprstu", "абвгдежзиклмнопрстуя"
HAN = "".join(map(chr, range(0x4E00, 0x4F00)))


def made_up_words(letters, count, lengths, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices(letters, k=draw.randint(*lengths))) for _ in range(count)]


def parallel_sentences(count, seed=1, target_letters=CYRILLIC, space=" "):
    """The same arguments apart from `count` and `seed` give the same two languages."""
    sources = made_up_words(LATIN, 300, (2, 9), 1)
    targets = made_up_words(target_letters, 300, (2, 9) if space else (1, 3), 2)
    draw, weights = random.Random(seed), [1 / rank for rank in range(5, 305)]
    rows = [draw.choices(range(300), weights, k=draw.randint(4, 14)) for _ in range(count)]
    return (
        [" ".join(sources[word] for word in row) + "." for row in rows],
        [space.join(targets[word] for word in row) + "." for row in rows],
    )
