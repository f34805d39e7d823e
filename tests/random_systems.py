"""Tiny random systems, both as the enumeration takes them and as folders."""

import random
from dataclasses import dataclass
from itertools import count

import enumeration
from enumeration import GAP, Model, Variable, leaves

SOURCE_WORDS = ["ka", "ki", "ko"]
TARGET_WORDS = ["a", "give", "talk", "rare"]  # the LM lacks the last
LABELS = ["NP", "VP"]


@dataclass
class Case:
    tree: tuple
    binarize: str
    models: dict
    ngrams: dict
    weights: dict

    @property
    def tree_text(self):
        return bracketed(self.tree)

    def derivations(self, models, sharing, lm=True):
        tree = enumeration.binarize(self.tree, self.binarize)
        chosen = {name: self.models[name] for name in models}
        return enumeration.derivations(chosen, tree, sharing, self.ngrams if lm else None)

    def write(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "lm.arpa").write_text(arpa_text(self.ngrams))
        config = ["format = 1", 'lm = "lm.arpa"']
        for name, model in self.models.items():
            spell = cdec_line if model.kind == "hiero" else travatar_line
            (folder / name).write_text("".join(f"{spell(*rule)}\n" for rule in model.rules))
            config += [f"[models.{name}]", f'kind = "{model.kind}"', f'rules = "{name}"']
            own = f"max_span = {model.max_span}", f'binarize = "{self.binarize}"'
            config.append(own[model.kind == "t2s"])
        config += ["[weights]", *(f"{name} = {value}" for name, value in self.weights.items())]
        (folder / "jointdec.toml").write_text("\n".join(config))
        return folder


def random_case(seed, kinds=("hiero", "t2s")):
    """Models are named after their kinds, with a number if a kind comes again.

    Cases too large to enumerate are drawn anew.
    """
    rng = random.Random(seed)
    while True:
        case = _draw_case(rng, kinds)
        try:
            if len(case.derivations(case.models, "edge", lm=False)) <= 3000:
                return case
        except enumeration.TooManyError:
            continue


def _draw_case(rng, kinds):
    tree = _draw_tree(rng, rng.choice([1, 2, 3, 3, 4, 4, 5]))
    binarize = rng.choice(["none", "left", "right"])
    models, weights = {}, {name: _number(rng) for name in ("lm", "lm_oov", "words", "glue")}
    for kind in kinds:
        name = f"{kind}{len(models)}" if kind in models else kind
        if kind == "hiero":
            sources = [_draw_source(rng, leaves(tree)) for _ in range(rng.randint(2, 6))]
        else:
            nodes = _subtrees(enumeration.binarize(tree, binarize))
            sources = [_draw_fragment(rng, rng.choice(nodes)) for _ in range(rng.randint(2, 7))]
        rules = [
            (source, _draw_target(rng, _arity(source)), {"p": _number(rng), "q": _number(rng)})
            for source in sources
        ]
        rules += rng.sample(rules, rng.choice([0, 0, 1]))  # the same line twice
        models[name] = Model(kind, rules, rng.randint(1, 5))
        weights |= {f"{name}.{key}": _number(rng) for key in ("p", "q", "rules", "unknown", "bias")}
    return Case(tree, binarize, models, random_ngrams(rng), weights)


def _number(rng):
    return round(rng.uniform(-1, 1), 3)


def _draw_tree(rng, width):
    if width == 1:
        tree = (rng.choice(LABELS), rng.choice(SOURCE_WORDS))
    else:
        cuts = [0, *sorted(rng.sample(range(1, width), rng.randint(1, width - 1))), width]
        children = [_draw_tree(rng, cuts[i + 1] - cuts[i]) for i in range(len(cuts) - 1)]
        tree = (rng.choice(LABELS), *children)
    while rng.random() < 0.25:
        tree = (rng.choice(LABELS), tree)
    return tree


def _subtrees(tree):
    return [] if isinstance(tree, str) else [tree, *(n for c in tree[1:] for n in _subtrees(c))]


def _draw_fragment(rng, tree):
    def part(child):
        if isinstance(child, str):
            return child
        return Variable(child[0]) if rng.random() < 0.7 else _draw_fragment(rng, child)

    return (tree[0], *map(part, tree[1:]))


def _draw_source(rng, words):
    begin = rng.randrange(len(words))
    chosen = words[begin : begin + rng.randint(1, 3)]
    return tuple(GAP if len(chosen) > 1 and rng.random() < 0.5 else word for word in chosen)


def _arity(source):
    if isinstance(source, tuple):
        return sum(map(_arity, source))
    return source is GAP or isinstance(source, Variable)


def _draw_target(rng, arity):
    target = [*range(arity), *rng.choices(TARGET_WORDS, k=rng.choice([0, 1, 1, 2]))]
    return tuple(rng.sample(target, len(target)))


def random_ngrams(rng, order=4):
    """As in any real LM, the prefix and the suffix of each n-gram are there too."""
    words = [*TARGET_WORDS[:-1], SOURCE_WORDS[0]]
    grams = {(word,) for word in [*words, "<s>", "</s>", "<unk>"]}
    for length in [order, *rng.choices(range(6), k=6)]:
        padded = ("<s>", *rng.choices(words, k=length), "</s>")
        grams |= {
            padded[i : i + n] for n in range(2, order + 1) for i in range(len(padded) - n + 1)
        }
    return {
        gram: (-abs(_number(rng)) - 0.1, _number(rng) if len(gram) < order else 0)
        for gram in sorted(grams)
    }


def arpa_text(ngrams):
    order = max(map(len, ngrams))
    sections = [[gram for gram in ngrams if len(gram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(grams)}" for n, grams in enumerate(sections, 1))]
    for n, grams in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in grams:
            probability, backoff = ngrams[gram]
            lines.append(f"{probability}\t{' '.join(gram)}" + (f"\t{backoff}" if n < order else ""))
    return "\n".join([*lines, "", "\\end\\", ""])


def bracketed(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(bracketed, tree))})"


def _features_text(features):
    return " ".join(f"{name}={value}" for name, value in features.items())


def cdec_line(source, target, features):
    numbers = count(1)
    left = " ".join(f"[X,{next(numbers)}]" if part is GAP else part for part in source)
    right = " ".join(part if isinstance(part, str) else f"[X,{part + 1}]" for part in target)
    return f"[X] ||| {left} ||| {right} ||| {_features_text(features)}"


def travatar_line(fragment, target, features):
    numbers = count()

    def spell(part):
        if isinstance(part, str):
            return f'"{part}"'
        if isinstance(part, Variable):
            return f"x{next(numbers)}:{part.label}"
        return f"{part[0]} ( {' '.join(map(spell, part[1:]))} )"

    right = " ".join(f'"{part}"' if isinstance(part, str) else f"x{part}" for part in target)
    return f"{spell(fragment)} ||| {right} ||| {_features_text(features)}"
