"""What each feature measures, in a few words for the page's tables of scores."""

_FORWARD = "how likely the rules' output is, given their input"
_BACKWARD = "how likely the rules' input is, given their output"
_LEXICAL_FORWARD = "how well each output word translates the input words"
_LEXICAL_BACKWARD = "how well each input word translates the output words"
_NGRAMS = "how far the other derivations agree with its"
_REMEMBERED = "that the translations of similar training sentences have"

# The features of a whole translation.
OF_RUN = {
    "lm": "how fluent the language model finds the output",
    "lm_oov": "output words that the language model does not know",
    "class_lm": "how fluent the output's word classes are",
    "words": "output words",
    "glue": "pieces that no rule joins, laid side by side",
    "copies": "words copied whole, in place of a translation of their pieces",
    "copy_rate": "how often the training text copies such words",
    "respellings": "names and loan words written as the target language would spell them",
    "respelling_rate": "how often such a respelling is right",
    "other derivations": "the other ways to reach the same translation",
    "mbr_1": f"{_NGRAMS} words",
    **{f"mbr_{order}": f"{_NGRAMS} {order}-grams" for order in (2, 3, 4)},
    "mbr_words": "output words",
    **{f"neighbours.rules_{n}": f"the rules' {n}-grams {_REMEMBERED}" for n in (1, 2, 3, 4)},
    **{f"neighbours.whole_{n}": f"the output's {n}-grams {_REMEMBERED}" for n in (1, 2, 3, 4)},
    "counts.pieces": "output pieces that go on a word",
    "counts.punctuation": "output punctuation",
    "counts.common": "very common output words",
    "network.source": "how likely a network finds the input, given the output",
    "network.source_jumps": "how likely it finds the input's order",
    "network.target_backward": "how likely a network finds the output, read backwards",
    "network.target_backward_jumps": "how likely it finds the output's order",
    "rerank.sparse": "what tuning learnt about single words and pairs of words",
    "rerank.words": "output words",
    "rerank.lm": "how fluent the language model finds the output",
    "rerank.class_lm": "how fluent the output's word classes are",
}

# The features that stand after a model's name, as in `hiero.pef`.
OF_MODEL = {
    **dict.fromkeys(["pef", "egfp", "EgivenFCoherent"], _FORWARD),
    **dict.fromkeys(["pfe", "fgep"], _BACKWARD),
    **dict.fromkeys(["lexef", "lef", "egfl", "MaxLexEgivenF"], _LEXICAL_FORWARD),
    **dict.fromkeys(["lexfe", "lfe", "fgel", "MaxLexFgivenE"], _LEXICAL_BACKWARD),
    "rare": "how seldom training saw the rules",
    "rare_source": "how seldom training saw the rules' input",
    "deleted": "input words that the rules drop",
    "inserted": "output words that the rules add",
    "swapped": "rules that reorder their gaps",
    "context": "how well the rules' output suits the input around them",
    "rules": "rules used",
    "unknown": "words copied, and tree nodes passed without a rule",
    "straight": "phrases joined in order",
    "inverted": "phrases swapped",
    "reordering": "how likely those swaps are",
    "bias": "a fixed bonus for this model's derivations",
}
