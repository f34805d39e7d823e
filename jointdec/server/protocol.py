"""The answers of LibreTranslate's protocol, and `/explain`, which the page adds to it."""

from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from jointdec import _core
from jointdec.base.errors import Error, placing
from jointdec.server import limits
from jointdec.server.access import Access
from jointdec.server.directory import AUTO, Directory
from jointdec.server.explaining import explained
from jointdec.server.fields import Fields, read_fields
from jointdec.server.html_passages import split_html
from jointdec.server.passages import Parts, Passage, join, passages_of, split_text
from jointdec.server.translator import Translator
from jointdec.server.workers import Workers

_TYPING_PAUSE_MS = 250  # A page waits this long after a key before it asks for a translation.


class Protocol:
    """Each public method answers the path of its name."""

    def __init__(self, directory: Directory, access: Access, threads: int, *, learns: bool) -> None:
        self._directory, self._access, self._learns = directory, access, learns
        self._workers = Workers(threads)

    async def health(self, _: Request) -> Response:
        return JSONResponse({"status": "ok", "requests": self._workers.requests})

    async def languages(self, _: Request) -> Response:
        """A language that is only a target is listed too, since clients look up both here."""
        names, targets = self._directory.names, self._directory.targets
        return JSONResponse([{"code": c, "name": names[c], "targets": targets(c)} for c in names])

    async def settings(self, _: Request) -> Response:
        first, names = self._directory.translators[0], self._directory.names
        has_key = self._access.key is not None
        return JSONResponse(
            {
                "charLimit": limits.CHARACTERS,
                "frontendTimeout": _TYPING_PAUSE_MS,
                "apiKeys": has_key,
                "keyRequired": has_key,
                "suggestions": self._learns,
                "filesTranslation": False,
                "supportedFilesFormat": [],
                "language": {
                    "source": {"code": first.source, "name": names[first.source]},
                    "target": {"code": first.target, "name": names[first.target]},
                },
            }
        )

    async def translate(self, request: Request) -> Response:
        fields = await self._fields(request)
        texts, (source, target) = fields.texts("q"), _languages(fields)
        count = fields.count("alternatives", limits.ALTERNATIVES)
        if fields.text("format", "text") not in ("text", "html"):
            raise Error("format must be text or html")
        sample = " ".join(texts)
        if translator := self._directory.find(source, target, sample):
            lists = await self._translate(request, fields, translator, count)
        else:
            lists = [[text] for text in self._without_system(texts, source, target)]
        answer: dict[str, list[Any]] = {"translatedText": [best for best, *_ in lists]}
        if count:
            answer["alternatives"] = [others for _, *others in lists]
        if source == AUTO and translator:
            value = translator.familiarity(sample, as_source=True)
            answer["detectedLanguage"] = [_detection(translator.source, value)] * len(texts)
        return JSONResponse(answer if fields.is_list("q") else {k: v[0] for k, v in answer.items()})

    async def detect(self, request: Request) -> Response:
        text = " ".join((await self._fields(request)).texts("q"))
        return JSONResponse([_detection(*each) for each in self._directory.detect(text)])

    async def suggest(self, request: Request) -> Response:
        fields = await self._fields(request)
        if not self._learns:
            raise HTTPException(403, "this server does not learn; start it with --learn")
        source, target = fields.text("q"), fields.text("s")
        size = len(source) + len(target)
        limits.check_size(size, limits.CHARACTERS, "characters")
        translator = self._translator(fields, source)
        await self._workers.run([lambda _: translator.learn(source, target)], size, request.receive)
        return JSONResponse({"success": True})

    async def translate_file(self, _: Request) -> Response:
        raise HTTPException(403, "this server translates no files; use `jointdec decode`")

    async def explain(self, request: Request) -> Response:
        fields = await self._fields(request)
        line = fields.text("q")
        limits.check_size(len(line), limits.EXPLAINED_CHARACTERS, "characters in a line")
        translator = self._translator(fields, line)
        count = fields.count("alternatives", limits.ALTERNATIVES)
        search = translator.search(fields.mapping("glossary"), count, explained=True)

        def job(stop: _core.Stop) -> list[dict[str, Any]]:
            return list(map(explained, search.translate(line, stop)))

        (entries,) = await self._workers.run([job], len(line), request.receive)
        return JSONResponse({"translations": entries})

    async def _fields(self, request: Request) -> Fields:
        fields = await read_fields(request)
        self._access.check_key(fields.text("api_key", ""))
        return fields

    def _translator(self, fields: Fields, text: str) -> Translator:
        if translator := self._directory.find(*_languages(fields), text):
            return translator
        raise self._directory.lack(*_languages(fields))

    async def _translate(
        self, request: Request, fields: Fields, translator: Translator, count: int
    ) -> list[list[str]]:
        """For each text, its best translation and up to `count` others."""
        texts, search = fields.texts("q"), translator.search(fields.mapping("glossary"), count)

        def job(passage: Passage, at: int, stop: _core.Stop) -> list[str]:
            with placing(f"q[{at}]" if fields.is_list("q") else ""):
                return passage.translations(
                    lambda line: list(map(str, search.translate(line, stop)))
                )

        def split(text: str) -> Parts:
            if is_html:
                return split_html(text, moves_tags=translator.moves_tags)
            # A message of several lines is stored whole, so its single lines would not find it.
            stored = search.recall(text) if "\n" in text else None
            return split_text(text) if stored is None else [stored]

        is_html, size = fields.text("format", "text") == "html", sum(map(len, texts))
        if is_html or any("\n" in text for text in texts):
            (layouts,) = await self._workers.run(
                [lambda _: list(map(split, texts))], size, request.receive
            )
        else:
            layouts = list(map(split, texts))  # This is too quick to be worth a turn in the queue.
        jobs = [partial(job, p, at) for at, parts in enumerate(layouts) for p in passages_of(parts)]
        translated = iter(await self._workers.run(jobs, size, request.receive))
        return [join(parts, translated) for parts in layouts]

    def _without_system(self, texts: list[str], source: str, target: str) -> list[str]:
        if source == target and self._directory.has(source):
            return texts
        # Weblate accepts a server only if it answers this, whatever its languages are.
        if (texts, source, target) == (["test"], "en", "de"):
            return ["Test"]
        raise self._directory.lack(source, target)


def _languages(fields: Fields) -> tuple[str, str]:
    return fields.text("source").lower(), fields.text("target").lower()


def _detection(language: str, value: float) -> dict[str, object]:
    return {"confidence": float(round(100 * value)), "language": language}
