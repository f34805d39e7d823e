"""Joining a line's translated sentences, and putting its markup back by the words' links."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from jointdec.text.clean_text import Accelerator, Element
from jointdec.text.pairing import KIND_OF, KINDS, Pairing, pair_up
from jointdec.text.pipeline import TextPipeline
from jointdec.text.reading import Line
from jointdec.text.writing import Word, without

# What it costs to enclose a word that translates something else, and one that translates nothing.
_FOREIGN, _UNLINKED = 0.6, 0.01
_ANY_MARK = re.compile(f"[{re.escape(''.join(KIND_OF))}]")


class Written(NamedTuple):
    text: str
    words: list[Word]
    offsets: list[tuple[int, int]]  # of the words in `text`


def needs_assembling(line: Line, translation: str, text: TextPipeline) -> bool:
    """Whether `assemble` may give anything but the `translation` of the line's one sentence."""
    if line.clean.elements or line.clean.accelerator or line.after or line.sentences[0].before:
        return True
    return _checks_pairs(text) and bool(_ANY_MARK.search(line.clean.text + translation))


def assemble(line: Line, sentences: Sequence[list[Word]], text: TextPipeline) -> Written:
    return _Assembler(line, sentences, text).run()


class _Assembler:
    def __init__(self, line: Line, sentences: Sequence[list[Word]], text: TextPipeline) -> None:
        self._line, self._text, self._tokens = line, text, line.tokens
        self._words = [word for words in sentences for word in words]
        self._sentences = [list(words) for words in sentences]
        self._first_tokens = [*(sentence.first for sentence in line.sentences), len(self._tokens)]
        self._first_words = [0, *accumulate(map(len, sentences))]
        self._begins, self._ends = [t.begin for t in self._tokens], [t.end for t in self._tokens]
        self._dropped: set[int] = set()
        self._empty: list[str] = []  # the tags of elements that have no word to stand beside

    def run(self) -> Written:
        self._space_sentences()
        if _checks_pairs(self._text):
            self._pair_marks()
        self._sentences = [
            without(words, [word for word in words if id(word) in self._dropped])
            for words in self._sentences
        ]
        self._words = [word for words in self._sentences for word in words]
        self._first_words = [0, *accumulate(map(len, self._sentences))]
        self._space_sentences()
        self._enclose(self._line.clean.elements, range(len(self._words)), range(len(self._tokens)))
        return self._join()

    def _space_sentences(self) -> None:
        for words in filter(None, self._sentences):
            words[0].spaced = True

    def _pair_marks(self) -> None:
        """Where marks pair in the source and not in the translation, they are set anew."""
        ours, theirs = [t.text for t in self._tokens], [word.text for word in self._words]
        our_spaces = [
            end < begin for end, begin in zip([0, *self._ends], self._begins, strict=False)
        ]
        their_spaces = [word.spaced for word in self._words]
        found = {KIND_OF[text] for text in (*ours, *theirs) if text in KIND_OF}
        pairings = {
            kind: (pair_up(ours, our_spaces, kind), pair_up(theirs, their_spaces, kind))
            for kind in found
        }
        # One kind of quotation mark may well be translated by the other.
        quoted = sum(len(pairings[k][1].pairs) for k in found if k in ("double", "single"))
        unpaired_quotes = any(pairings[k][0].unpaired for k in found if k in ("double", "single"))
        for kind in sorted(found):
            source, target = pairings[kind]
            is_quote = kind in ("double", "single")
            if source.unpaired or (is_quote and unpaired_quotes):
                continue
            if kind == "single" and not source.pairs:
                continue
            if target.unpaired or (quoted if is_quote else len(target.pairs)) < len(source.pairs):
                quoted += self._set_marks(kind, source, target, ours, theirs) * is_quote

    def _set_marks(
        self, kind: str, source: Pairing, target: Pairing, ours: list[str], theirs: list[str]
    ) -> int:
        """Drop the unpaired marks, enclose what lacks a pair, and tell how many were added."""
        # Only its link tells a misplaced single quotation mark from an apostrophe.
        ours_paired, theirs_paired = (set(chain(*each.pairs)) for each in (source, target))
        unpaired = set(target.unpaired)
        stray = [
            word
            for at, word in enumerate(self._words)
            if KIND_OF.get(word.text) == kind and at not in theirs_paired
            if at in unpaired or word.sources & ours_paired
        ]
        self._dropped.update(id(word) for word in stray)
        linked = set().union(*(self._words[at].sources for pair in target.pairs for at in pair))
        lacking = sorted(source.pairs, key=lambda pair: not linked.isdisjoint(pair))
        lacking = lacking[: max(len(source.pairs) - len(target.pairs), 0)]
        # A mark that the models chose in place of the source's shows the target's typography.
        known = set(ours)
        chosen = (word.text for word in stray if word.text not in known and word.spaced)
        own = next((mark for mark in chosen if mark in KINDS[kind]), None)
        for first, last in sorted(lacking, key=lambda pair: pair[1] - pair[0]):
            marks = (own, KINDS[kind][own][0]) if own else (ours[first], ours[last])
            if target.pairs:
                marks = theirs[target.pairs[0][0]], theirs[target.pairs[0][1]]
            place = self._translation_of(range(first + 1, last), range(len(self._words)), set())
            kept = [
                word
                for word in self._words[place.start : place.stop]
                if id(word) not in self._dropped
            ]
            if kept:
                kept[0].opening = marks[0] + kept[0].opening
                kept[-1].closing += marks[1]
        return len(lacking)

    def _enclose(self, elements: Sequence[Element], room: range, content: range) -> None:
        """Put each element around its own stretch of `room`, which translates `content`."""
        taken: set[int] = set()
        empty = []
        for element in elements:
            first = bisect_right(self._ends, element.opening.at)
            tokens = range(first, bisect_left(self._begins, element.closing.at))
            is_all = tokens == content and not taken and room != range(len(self._words))
            place = room if is_all else self._translation_of(tokens, room, taken)
            if not place:
                empty.append((element, tokens))
                continue
            taken.update(place)
            self._enclose(element.children, place, tokens)
            self._put_tags(element, place)
        for element, tokens in empty:
            sentence = bisect_right(self._first_tokens, tokens.start) - 1
            last = min(self._first_words[min(sentence + 1, len(self._sentences))], room.stop) - 1
            if room:
                self._words[max(last, room.start)].closing += _tags_of(element)
            else:
                self._empty.append(_tags_of(element))

    def _put_tags(self, element: Element, place: range) -> None:
        """A space that the source has inside a tag stays inside it."""
        first, last = self._words[place[0]], self._words[place[-1]]
        opening, closing = element.opening, element.closing
        first.opening = opening.text + " " * opening.space_after + first.opening
        last.closing += " " * closing.space_before + closing.text
        if opening.space_after:
            first.spaced = opening.space_before
        if closing.space_before and place.stop < len(self._words):
            self._words[place.stop].spaced = closing.space_after

    def _translation_of(self, tokens: range, room: range, taken: set[int]) -> range:
        """The stretch of free words with the most links into `tokens`, and the fewest elsewhere."""
        first = bisect_right(self._first_tokens, tokens.start) - 1
        best, best_score, begin, score = range(0), 0.0, -1, 0.0
        for sentence in range(
            first, min(bisect_left(self._first_tokens, tokens.stop), len(self._sentences))
        ):
            own = self._first_tokens[sentence : sentence + 2]
            is_whole = tokens.start <= own[0] and own[1] <= tokens.stop
            for at in range(*self._first_words[sentence : sentence + 2]):
                if at in taken or at not in room:
                    score = 0.0
                    continue
                if score <= 0:
                    begin, score = at, 0.0
                word = self._words[at]
                if word.is_space:
                    continue
                inside = sum(source in tokens for source in word.sources)
                if is_whole or inside:
                    score += 1 if is_whole else inside / len(word.sources)
                else:
                    score -= _FOREIGN if word.sources else _UNLINKED
                if score > best_score:
                    best, best_score = range(begin, at + 1), score
        return best

    def _key(self, accelerator: Accelerator) -> tuple[Word, int] | None:
        """The word and letter that get the mark. None if the script has no keys for its letters."""
        token = min(bisect_right(self._ends, accelerator.at), len(self._tokens) - 1)
        source, letter = self._tokens[token], accelerator.letter.lower()
        words = [w for w in self._words if not w.is_literal and w.text[:1].isalpha()]
        words.sort(key=lambda word: (token not in word.sources, letter not in word.text.lower()))
        at = accelerator.at - source.begin
        if not words or self._text.target.unspaced:
            return None
        if letter not in words[0].text.lower() and words[0].text.lower() == words[0].text.upper():
            return None
        if words[0].text == source.text and source.text[at : at + 1] == accelerator.letter:
            return words[0], at
        return words[0], next((i for i, c in enumerate(words[0].text) if c.lower() == letter), 0)

    def _join(self) -> Written:
        texts = {id(word): word.text for word in self._words}
        if (accelerator := self._line.clean.accelerator) and self._words:
            if key := self._key(accelerator):
                word, at = key
                texts[id(word)] = word.text[:at] + accelerator.mark + word.text[at:]
            else:
                # It goes before closing punctuation, unless the source has it after.
                is_last = accelerator.at + 1 == len(self._line.clean.text)
                words = [w for w in self._words if is_last or _has_letter(w.text)]
                last = (words or self._words)[-1]
                last.closing = f"({accelerator.mark}{accelerator.letter.upper()}){last.closing}"
        parts, offsets, size = list[str](), [], 0

        def add(part: str) -> None:
            nonlocal size
            if part:
                parts.append(part)
                size += len(part)

        for sentence, words in zip(self._line.sentences, self._sentences, strict=True):
            barriers = sentence.before if sentence.before.strip(" \t") else ""
            add(barriers)
            for at, word in enumerate(words):
                spaced = word.spaced and (
                    at or (not barriers and self._parts_sentences(sentence.before, parts))
                )
                if word.is_space:
                    offsets.append((size, size + (0 < at < len(words) - 1)))
                    continue
                if spaced and parts:
                    add(" ")
                add(word.opening)
                offsets.append((size, size + len(texts[id(word)])))
                add(texts[id(word)])
                add(word.closing)
        return Written("".join([*parts, *self._empty, self._line.after]), self._words, offsets)

    def _parts_sentences(self, before: str, parts: Sequence[str]) -> bool:
        """Whether a space goes between two sentences."""
        source, target = self._text.source, self._text.target
        if source.unspaced == target.unspaced:
            return bool(before)
        return not (target.unspaced and parts and parts[-1][-1] in "。！？」』”）")


def _checks_pairs(text: TextPipeline) -> bool:
    """Only raw text has marks that must pair. A system of format 1 writes what it always did."""
    return bool(text.source.learns and text.source.language and text.target.language)


def _has_letter(text: str) -> bool:
    """A subword of a script without spaces may be only a vowel sign."""
    return any(unicodedata.category(character)[0] in "LMN" for character in text)


def _tags_of(element: Element) -> str:
    return element.opening.text + "".join(map(_tags_of, element.children)) + element.closing.text
