"""Names that the target language writes in its own way, learnt from sentences alone."""

import json
import math
import random
import shutil
from dataclasses import replace

import pytest
from made_up_text import CYRILLIC, LATIN, made_up_words, parallel_sentences

import jointdec
from jointdec.text import TextSettings, learn_text_pipeline
from jointdec.text.tokens import Kind, Token
from jointdec.text.trigrams import EDGE, Trigrams, count_trigrams

SYLLABLES = [c + v for c in [*"bdklmnprstc", "sh", "x"] for v in ["a", "e", "i", "o", "ou"]]


def in_cyrillic(name):
    """Some letters go together, one writes two, and one depends on the next."""
    for ours, theirs in {"sh": "ш", "ou": "у", "x": "кс", "ce": "се", "ci": "си", "c": "к"}.items():
        name = name.lower().replace(ours, theirs)
    return name.translate(str.maketrans("bdklmnprstaeio", "бдклмнпрстаеио")).capitalize()


def names(count, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices(SYLLABLES, k=4)).capitalize() for _ in range(count)]


def pairs_with_names(rewrite, letters=CYRILLIC):
    def with_name(line, name):
        first, rest = line.split(" ", 1)
        return f"{first} {name} {rest}"

    rows = zip(*parallel_sentences(400, target_letters=letters), names(400, 1), strict=True)
    return [(with_name(s, name), with_name(t, rewrite(name))) for s, t, name in rows]


def learnt(pairs, held_out=()):
    settings = TextSettings("fr", "ru", "subword", "subword")
    return learn_text_pipeline(settings, *zip(*pairs, strict=True), held_out).habits


@pytest.fixture(scope="module")
def system(train):
    return train(pairs_with_names(in_cyrillic), "fr", "ru", units="subword")


def sentence_with(name):
    first, rest = parallel_sentences(1, seed=2)[0][0].split(" ", 1)
    return f"{first} {name} {rest}"


def test_unseen_names_are_written_by_the_corpus_s_own_rules(system):
    unseen = names(40, 2)
    found = system.translate_batch([sentence_with(name) for name in unseen])
    right = [in_cyrillic(name) in each.words for name, each in zip(unseen, found, strict=True)]
    assert sum(right) >= 36


def test_a_respelling_is_a_linked_guess_that_can_be_forced_and_stored(system, tmp_path):
    source = sentence_with("Shouxaceco")
    best = system.translate(source, confidence=True)
    at = best.words.index("Шуксасеко")
    assert (1, at) in best.alignment and best.features["respellings"] == 1
    assert best.confidence[at] <= 0.25 and best._unknown_words == 1
    assert system.force(source, translation=best.translation).translation == best.translation
    system.forest(source, lm=True).save(tmp_path / "forest")
    assert jointdec.Forest.load(tmp_path / "forest").best().translation == best.translation


def test_it_is_off_without_its_weights(system):
    weights = system.forest("a").weights
    without = {name: value for name, value in weights.items() if "respelling" not in name}
    assert len(weights) - len(without) == 2
    best = system.translate(sentence_with("Shouxaceco"), weights=without)
    assert "respellings" not in best.features
    zeros = without | dict.fromkeys(weights.keys() - without, 0)
    assert system.translate(sentence_with("Shouxaceco"), weights=zeros).words == best.words


@pytest.mark.parametrize(
    "name", ["Shou4ceco", "Shouβaceco", "Shouxaceco" * 4, "20 Box", "O'Shouxaceco"]
)
def test_units_and_words_that_it_cannot_read_are_not_respelt(system, name):
    assert not system.translate(sentence_with(name)).features.get("respellings")


@pytest.mark.parametrize(
    ("word", "is_respelt"),
    [("SHOUXA", True), ("MDCCCIX", False), ("ShouXa", False), ("kSa", False)],
)
def test_numerals_and_identifiers_keep_their_letters(word, is_respelt):
    pairs = pairs_with_names(in_cyrillic)
    text = learn_text_pipeline(
        TextSettings("fr", "ru", "subword", "subword"), *zip(*pairs, strict=True)
    )
    respelling = replace(text.habits.respelling, rates={"LATIN capitals": 0.5})
    assert (
        bool(respelling.offers(Token(word, 0, 1, Kind.WORD, word), "", text.source, text.target))
        == is_respelt
    )


def test_it_is_on_even_if_tuning_had_too_few_names(train):
    named = pairs_with_names(in_cyrillic)[:108]
    pairs = [*named, *zip(*parallel_sentences(410, seed=3), strict=True)]
    random.Random(1).shuffle(pairs)
    system = train(pairs, "fr", "ru", units="subword", models=None)
    assert system.translate(sentence_with("Shouxaceco")).features["respellings"] == 1


def test_a_glossary_comes_first(system):
    best = system.translate(sentence_with("Shouxaceco"), glossary={"Shouxaceco": "Шу"})
    assert "Шу" in best.words and "Шуксасеко" not in best.words


def test_a_corpus_that_copies_names_respells_none():
    assert not learnt(pairs_with_names(str, LATIN[::-1])).respelling.rates


def test_unrelated_names_teach_nothing():
    others = iter(made_up_words(CYRILLIC, 400, (7, 10), 3))
    assert not learnt(pairs_with_names(lambda _: next(others).capitalize())).respelling.rates


def test_held_out_pairs_stay_unseen():
    habits = learnt(pairs_with_names(in_cyrillic), held_out=range(50))
    everyone = [name.lower() for name in names(400, 1)]
    assert not {*everyone[:50]} & {*habits.respelling.examples, *habits.copying.counts}
    assert len({*everyone[50:]} & {*habits.respelling.examples}) > 300


@pytest.mark.parametrize("key", ["examples", "trigrams", "rates"])
def test_a_damaged_record_is_refused(system, tmp_path, key):
    path = shutil.copytree(system.folder, tmp_path / "copy") / "pairs.text.json"
    record = json.loads(path.read_bytes())
    record["respelling"][key] = {"a": None}
    path.write_text(json.dumps(record))
    with pytest.raises(jointdec.Error, match="is damaged"):
        jointdec.load(path.parent).translate("a")


@pytest.mark.parametrize("history", [(EDGE, EDGE), ("a", "b"), ("z", "a"), ("z", "z")])
def test_trigram_probabilities_add_up_to_one(history):
    model = Trigrams(count_trigrams(made_up_words("abc", 30, (1, 6), 1)))
    symbols = [*"abc", EDGE, "any other"]
    assert sum(math.exp(model.log_probability(*history, s)) for s in symbols) == pytest.approx(1)
