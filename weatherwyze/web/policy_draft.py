"""An administrator's draft, and the changes to it that take one click."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from weatherwyze.people.callers import Caller
from weatherwyze.policy.comparison import differences
from weatherwyze.policy.documents import Document, value_at, with_value
from weatherwyze.policy.drafts import Draft, discard_draft
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import MAX_BYTES, InvalidPolicy, PolicyError, parse_policy
from weatherwyze.policy.problems import Problems
from weatherwyze.revising.editing import change_draft, read_draft
from weatherwyze.revising.missing import Section, missing_names
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.guard import Refusal
from weatherwyze.web.policy_frame import DRAFT, LAST_NUMBER, Editor, edit_address, numbered, policy_page
from weatherwyze.web.policy_problems import reworded
from weatherwyze.web.policy_words import Words
from weatherwyze.web.visit import Visit, Visiting, see

Text = Annotated[str, Form()]

GONE = Translatable("This is no longer in your draft. Nothing was changed.")
_MOST_FILE_PROBLEMS = 50

router = APIRouter()


@router.get("")
async def show(visit: Visiting, editor: Editor) -> Response:
    return await _page(visit, editor)


@router.post("/map")
async def map_name(
    visit: Visiting, editor: Editor, section: Annotated[Section, Form()], name: Text, to: Text
) -> Response:
    def add_alias(draft: Draft) -> Draft:
        aliases = _entry(draft, section, to).get("aliases", [])
        aliases = aliases if name in aliases else [*aliases, name]
        return draft.edited(draft.values, with_value(draft.values, (section, to, "aliases"), aliases))

    return await _changed(visit, editor, add_alias)


@router.post("/work")
async def add_work(visit: Visiting, editor: Editor, name: Text, like: Text) -> Response:
    """A new kind starts from another's limits, so that it lacks none by oversight."""
    name = " ".join(name.split())

    def add(draft: Draft) -> Draft:
        if value_at(draft.values, ("work", name)) is not None:
            raise InvalidPolicy(
                Problems({("work", name): [visit.gettext("The policy already has this name.")]})
            )
        entry = _entry(draft, "work", like)
        copy = {key: value for key, value in entry.items() if key not in ("label", "label_fr", "aliases")}
        return draft.edited({}, {"work": {name: copy}})

    return await _changed(visit, editor, add, then=edit_address("work", name))


@router.post("/decide")
async def decide(visit: Visiting, editor: Editor, conflict: Text, keep: Text) -> Response:
    def settle(draft: Draft) -> Draft:
        found = next((each for each in draft.conflicts if each.key == conflict), None)
        return draft.decided(found, keep_mine=keep == "mine") if found else draft

    return await _changed(visit, editor, settle)


@router.post("/restore")
async def restore(
    visit: Visiting, editor: Editor, revision: Annotated[int, Form(ge=0, le=LAST_NUMBER)]
) -> Response:
    policy, _ = await visit.service.database.read(numbered, revision)
    # This release may refuse what an earlier one allowed. The draft then shows what must be put right.
    return await _changed(visit, editor, _replace_with(policy_values(policy)), even_if_invalid=True)


@router.post("/import")
async def import_file(visit: Visiting, editor: Editor, file: UploadFile) -> Response:
    try:
        policy = parse_policy((await file.read(MAX_BYTES + len("\ufeff".encode()) + 1)).decode("utf-8-sig"))
    except UnicodeDecodeError:
        lines = [visit.gettext("The file is not UTF-8 text. Save it as UTF-8.")]
    except PolicyError as error:
        lines = str(error).splitlines()[:_MOST_FILE_PROBLEMS]
    else:
        return await _changed(visit, editor, _replace_with(policy_values(policy)), even_if_invalid=True)
    return await _page(visit, editor, file_problems=lines)


@router.post("/discard")
async def discard(visit: Visiting, editor: Editor) -> Response:
    await visit.service.database.write(discard_draft, editor.digest)
    return see(DRAFT)


def _replace_with(document: Document) -> Callable[[Draft], Draft]:
    """In place of the policy in force. Changes that are already in the draft are kept."""
    return lambda draft: draft.edited(draft.base, document)


def _entry(draft: Draft, section: str, name: str) -> Document:
    entry: Document | None = value_at(draft.values, (section, name))
    if entry is None:
        raise Refusal(409, GONE)
    return entry


async def _changed(
    visit: Visit,
    editor: Caller,
    change: Callable[[Draft], Draft],
    then: str = DRAFT,
    *,
    even_if_invalid: bool = False,
) -> Response:
    try:
        await change_draft(visit.service, editor, change, even_if_invalid=even_if_invalid)
    except InvalidPolicy as invalid:
        return await _page(visit, editor, refused=invalid.problems)
    return see(then)


async def _page(
    visit: Visit, editor: Caller, refused: Problems | None = None, file_problems: list[str] | None = None
) -> Response:
    service = visit.service
    draft = await read_draft(service, editor)
    words = Words(visit, draft.values, draft.base)

    def worded(problems: Problems) -> list[tuple[tuple[str, ...], str]]:
        return [(path, reworded(words, message)) for path in problems for message in problems[path]]

    return policy_page(
        visit,
        "draft",
        draft.values,
        draft.base,
        400 if refused or file_problems else 200,
        draft=draft,
        differences=differences(draft.base, draft.values),
        problems=worded(draft.problems),
        refused=worded(refused or Problems()),
        file_problems=file_problems,
        missing=await service.database.read(missing_names, draft.policy or service.policy, service.clock()),
    )
