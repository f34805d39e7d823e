"""Tiny random systems, both as the enumeration takes them and as folders."""

import random
from dataclasses import dataclass
from itertools import count

import enumeration
from enumeration import GAP, READS_TREE, TREE_TARGETED, Model, Variable, leaves

SOURCE_WORDS = ["ka", "ki", "ko"]
TARGET_WORDS = ["a", "give", "talk", "rare"]  # the LM lacks the last
LABELS = ["NP", "VP"]
TARGET_LABELS = ["N", "V"]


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
            spell = travatar_line if model.kind in READS_TREE else cdec_line
            (folder / name).write_text("".join(f"{spell(*rule)}\n" for rule in model.rules))
            config += [f"[models.{name}]", f'kind = "{model.kind}"', f'rules = "{name}"']
            own = f"max_span = {model.max_span}", f'binarize = "{self.binarize}"'
            config.append(own[model.kind in READS_TREE])
            if model.reordering:
                lines = [f"[X] ||| {s} ||| ||| {f}={v}\n" for (f, s), v in model.reordering.items()]
                (folder / f"{name}.reordering").write_text("".join(lines))
                config.append(f'reordering = "{name}.reordering"')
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
        if kind not in READS_TREE:
            gaps = 0 if kind == "phrase" else 0.5
            sources = [_draw_source(rng, leaves(tree), gaps) for _ in range(rng.randint(2, 6))]
        else:
            nodes = _subtrees(enumeration.binarize(tree, binarize))
            sources = [_draw_fragment(rng, rng.choice(nodes)) for _ in range(rng.randint(2, 7))]
        rules = [
            (source, _draw_target(rng, _arity(source)), {"p": _number(rng), "q": _number(rng)})
            for source in sources
        ]
        if kind in TREE_TARGETED:
            # Some source sides come again, most often with other labels.
            rules += [(s, t[::-1], {"p": _number(rng)}) for s, t, _ in rng.sample(rules, 2)]
            rules = [(*rule, rng.choices(TARGET_LABELS, k=_arity(rule[0]) + 1)) for rule in rules]
        rules += rng.sample(rules, rng.choice([0, 0, 1]))  # the same line twice
        models[name] = Model(kind, rules, rng.randint(1, 5))
        weights |= {f"{name}.{key}": _number(rng) for key in ("p", "q", "rules", "unknown", "bias")}
        if kind == "phrase":
            weights |= {f"{name}.{join}": _number(rng) for join in enumeration.JOINS}
            if rng.random() < 0.6:
                models[name].reordering = _draw_reordering(rng)
                weights[f"{name}.reordering"] = _number(rng)
    return Case(tree, binarize, models, random_ngrams(rng), weights)


def _number(rng):
    return round(rng.uniform(-1, 1), 3)


def _draw_reordering(rng):
    places = ["left_first", "left_last", "right_first", "right_last"]
    keys = [(place, word) for place in places for word in SOURCE_WORDS[1:]]
    keys += [("widths", widths) for widths in ("1 1", "1 2", "2 1", "3 1")]
    return {key: _number(rng) for key in keys}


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


def _draw_source(rng, words, gaps):
    begin = rng.randrange(len(words))
    chosen = words[begin : begin + rng.randint(1, 3)]
    return tuple(GAP if len(chosen) > 1 and rng.random() < gaps else word for word in chosen)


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


def cdec_line(source, target, features, labels=None):
    head, *tails = labels or "X" * (_arity(source) + 1)
    gaps = [f"[{label},{number}]" for number, label in enumerate(tails, 1)]
    unused = iter(gaps)
    left = " ".join(next(unused) if part is GAP else part for part in source)
    right = " ".join(part if isinstance(part, str) else gaps[part] for part in target)
    return f"[{head}] ||| {left} ||| {right} ||| {_features_text(features)}"


def travatar_line(fragment, target, features, labels=None):
    numbers = count()

    def spell(part):
        if isinstance(part, str):
            return f'"{part}"'
        if isinstance(part, Variable):
            return f"x{next(numbers)}:{part.label}"
        return f"{part[0]} ( {' '.join(map(spell, part[1:]))} )"

    def tail(number):
        return f"x{number}:{labels[number + 1]}" if labels else f"x{number}"

    right = " ".join(f'"{part}"' if isinstance(part, str) else tail(part) for part in target)
    right += f" @ {labels[0]}" if labels else ""
    return f"{spell(fragment)} ||| {right} ||| {_features_text(features)}"
