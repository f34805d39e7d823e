import random
import re

import pytest
from training import extraction_oracle as oracle

from jointdec import _core, _training


def random_tree(rng, begin, end):
    if end - begin == 1 and rng.random() < 0.8:
        return (rng.choice("DN"), begin)
    cuts = sorted(
        rng.sample(range(begin + 1, end), min(end - begin - 1, rng.choice([0, 1, 1, 2, 3])))
    )
    bounds = zip([begin, *cuts], [*cuts, end], strict=True)
    return (rng.choice("PQ"), *(random_tree(rng, *child) for child in bounds))


def random_corpus(seed, size, longest, words=3):
    """Pairs with mostly diagonal links, so that there are many phrase pairs, and their trees."""
    rng = random.Random(seed)
    pairs = []
    for _ in range(size):
        n = rng.randint(1, longest)
        m = max(1, rng.choice([n, n, n + 2, n - 1, 2 * n]))
        links = {(i, i * m // n) for i in range(n) if rng.random() < 0.75}
        links |= {(rng.randrange(n), rng.randrange(m)) for _ in range(rng.randint(0, 2))}
        if rng.random() < 0.3:
            pivot = rng.randrange(m)
            links = {(i, (j + pivot) % m) for i, j in links}
        source, target = (
            [f"{s}{rng.randrange(words)}" for _ in range(k)] for s, k in (("f", n), ("e", m))
        )
        pairs.append((source, target, sorted(links)))
    return pairs, [("R", random_tree(rng, 0, len(source))) for source, _, _ in pairs]


def bracketed(node, words):
    if isinstance(node, int):
        return words[node]
    return f"({node[0]} {' '.join(bracketed(child, words) for child in node[1:])})"


def write_index(corpus, extractor, path, threads=1, sort_bytes=1 << 20, **limits):
    chosen, parts = _training.IndexLimits(), []
    for name, value in limits.items():
        setattr(chosen, name, value)
    _training.train_index(
        corpus,
        extractor,
        chosen,
        bytes(path),
        bytes(path.parent),
        threads,
        sort_bytes,
        parts.append,
    )
    assert sum(parts) == pytest.approx(1)
    return _core.PackedRules.open(bytes(path))


def write_table(corpus, extractor, folder, threads=1, sort_bytes=1 << 20):
    """Writes `index`, and from that `table`, whose path it gives."""
    path, index = (
        folder / "table",
        write_index(corpus, extractor, folder / "index", threads, sort_bytes),
    )
    count = _training.write_whole_table(index, bytes(path), bytes(folder), threads, sort_bytes, id)
    assert count == index.rule_count
    assert sorted(folder.iterdir()) == [folder / "index", path]
    return path


def train(folder, extractor, pairs, trees, threads=1, sort_bytes=1 << 20):
    corpus = _training.Corpus(_core.Binarize.right)
    for (source, target, links), tree in zip(pairs, trees, strict=True):
        text = " ".join(f"{i}-{j}" for i, j in links)
        corpus.add(" ".join(source), " ".join(target), text, bracketed(tree, source), "")
    return write_table(corpus, extractor, folder, threads, sort_bytes)


def lines_of(path, inputs=None, max_span=10):
    chunks = []
    table, right, plain = (
        _core.PackedRules.open(bytes(path)),
        _core.Binarize.right,
        _core.Escape.none,
    )
    _training.write_rules(table, inputs, max_span, right, plain, chunks.append)
    return b"".join(chunks).decode().splitlines()


def parse_side(text):
    def symbol(token):
        if found := re.fullmatch(r"\[X,(\d)\]", token):
            return (int(found[1]) - 1,)
        if found := re.fullmatch(r"x(\d+)(?::(.+))?", token):
            return (found[2] or int(found[1]),)
        return token.strip('"')

    return tuple(map(symbol, text.split()))


def words_of(side):
    return [symbol for symbol in side if isinstance(symbol, str) and symbol[0] in "fe"]


def read_table(path):
    table = {}
    for line in lines_of(path):
        is_cdec = line.startswith("[X]")
        source, target, features, *rest = line.removeprefix("[X] |||").split("|||")
        f, e = parse_side(source), parse_side(target)
        links = [tuple(map(int, link.split("-"))) for link in (rest[-1] if rest else "").split()]
        if is_cdec:  # whose positions count the gaps
            links = [(len(words_of(f[:i])), len(words_of(e[:j]))) for i, j in links]
        assert (f, e) not in table
        values = {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", features)}
        table[f, e] = tuple(links), values
    return table


def assert_same(table, expected):
    assert table.keys() == expected.keys()
    for rule, (links, features) in expected.items():
        assert table[rule][0] == links, rule
        assert table[rule][1].keys() <= features.keys()
        for name, value in features.items():
            assert abs(table[rule][1].get(name, 0) - value) < 1e-4, (rule, name)


# With 3 words rules recur, with different links; with 5,000 the ids take more bytes.
CORPORA = [(1, 2, 4, 3), (2, 60, 5, 3), (3, 40, 9, 3), (4, 30, 13, 5000)]


@pytest.mark.parametrize("max_span", [3, 10])
@pytest.mark.parametrize("corpus", CORPORA)
def test_hiero_equals_its_definition(tmp_path, corpus, max_span):
    pairs, trees = random_corpus(*corpus)
    occurrences = [rule for pair in pairs for rule in oracle.hiero_rules(pair, max_span)]
    table = read_table(train(tmp_path, _training.Extractor("hiero", max_span), pairs, trees))
    assert_same(table, oracle.score(occurrences, pairs, words_of))


@pytest.mark.parametrize("corpus", CORPORA)
def test_t2s_equals_its_definition(tmp_path, corpus):
    pairs, trees = random_corpus(*corpus)
    occurrences = [
        rule for both in zip(pairs, trees, strict=True) for rule in oracle.t2s_rules(*both)
    ]
    table = read_table(train(tmp_path, _training.Extractor("t2s", 10), pairs, trees))
    assert_same(table, oracle.score(occurrences, pairs, words_of))


@pytest.mark.parametrize(
    "extractor", [_training.Extractor("hiero", 10), _training.Extractor("t2s", 10)]
)
def test_threads_and_memory_do_not_change_the_bytes(tmp_path, extractor):
    pairs, trees = random_corpus(5, 700, 10, 40)
    # Enough words for ids of three bytes in the sort's records.
    pairs += [([f"f{i}"], [f"e{i}"], [(0, 0)]) for i in range(5000)]
    trees += [("R", 0)] * 5000
    tables = {
        train(tmp_path, extractor, pairs, trees, threads, sort_bytes).read_bytes()
        + (tmp_path / "index").read_bytes()
        for threads, sort_bytes in [(1, 1 << 30), (8, 1 << 30), (3, 1 << 19)]
    }
    assert len(tables) == 1


def test_filter_keeps_the_string_rules_that_match(tmp_path):
    path = train(tmp_path, _training.Extractor("hiero", 10), *random_corpus(6, 60, 8, 4))
    sentences = [["f0", "f1", "new", "f1", "f2", "f0", "f0"], ["f3"], []]

    def matches(line):
        pattern = re.sub(r"\[X,\d\]", r"\\w+( \\w+)*", line.split(" ||| ")[1])
        windows = (s[w.start : w.stop] for s in sentences for w in oracle.spans(len(s)))
        return any(re.fullmatch(pattern, " ".join(words)) for words in windows if len(words) <= 5)

    kept = lines_of(path, [" ".join(words) for words in sentences], max_span=5)
    assert 0 < len(kept) < len(lines_of(path))
    assert sorted(kept) == sorted(filter(matches, lines_of(path)))


def test_filter_keeps_the_tree_rules_that_match(tmp_path):
    pairs, trees = random_corpus(7, 80, 6, 2)
    path = train(tmp_path, _training.Extractor("t2s", 10), pairs, trees)

    def fragments(node, words):
        if isinstance(node, int):
            return [(words[node],)]
        found = [(node[0], "(")]
        for child in node[1:]:
            options = fragments(child, words) + ([] if isinstance(child, int) else [((child[0],),)])
            found = [start + option for start in found for option in options]
        return [(*start, ")") for start in found]

    chosen = [(trees[index], pairs[index][0]) for index in range(3)]
    possible = {
        fragment
        for tree, words in chosen
        for node in oracle.subtrees(oracle.binarized(tree))
        for fragment in fragments(node, words)
    }
    kept = lines_of(path, [*(bracketed(*both) for both in chosen), "(())"])
    expected = [line for line in lines_of(path) if parse_side(line.split("|||")[0]) in possible]
    assert 0 < len(kept) < len(lines_of(path))
    assert sorted(kept) == sorted(expected)
