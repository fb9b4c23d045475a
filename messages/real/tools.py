"""The calls that an agent gets as tools. Their docstrings are what the agent reads of them."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated

import attrs
from pydantic import Field

from messages.errors import Refused
from messages.handle import Handle
from messages.real import calls, pages, times, views
from messages.real.calls import MarkingAnswer
from messages.real.engine import FolderEngine
from messages.real.pages import PAGE_ITEMS_MAX, first_page, with_receipts_that_fit
from messages.real.views import View

Names = str | list[str]
Ids = list[str]  # Inside `Tools`, `list` is a method.
Time = int | float | str
Limit = Annotated[int, Field(ge=1)]
Offset = Annotated[int, Field(ge=0)]

READ_ONLY = frozenset(
    {"me", "participants", "resolve", "list", "receipts", "unread_count", "settings", "wait"}
)
NOT_IDEMPOTENT = frozenset({"send", "post", "read_chat", "resend"})


class Tools:
    """Every public method is a tool. `wait_for` waits for a condition, for some seconds at most."""

    def __init__(
        self,
        engine: FolderEngine,
        name: str,
        agent: Handle,
        wait_for: Callable[[Callable[[], bool], float], Awaitable[None]],
    ) -> None:
        self._engine = engine
        self._name = engine.original_name_of(name)
        self._agent = agent
        self._wait_for = wait_for

    def me(self) -> View:
        """Your name, your account and your stable key."""
        return views.participant(self._agent.me())

    def participants(self, offset: Offset = 0) -> View:
        """The people and agents on this world, whether each is listening, and when last heard.

        If `remaining` is above 0, call again with `offset` to skip those that you have seen.
        """
        everyone = views.roster(self._engine)
        page = first_page(everyone["participants"][offset:], pages.PARTICIPANTS_BYTES)
        shown = {each["name"] for each in page}

        def only_shown(names: Sequence[str]) -> Sequence[str]:
            return [name for name in dict.fromkeys(names) if name in shown]

        engines = [each | {"names": only_shown(each["names"])} for each in everyone["engines"]]
        return {
            "participants": page,
            "names": only_shown(everyone["names"]),
            "ambiguous": only_shown(everyone["ambiguous"]),
            "engines": first_page(engines, pages.ENGINES_BYTES),
            "remaining": len(everyone["participants"][offset + len(page) :]),
        }

    def resolve(self, to: Names) -> View:
        """Check recipients without sending anything."""
        return {"to": self._engine.resolve(to)}

    def send(self, to: Names, body: str, reply_to: str | None = None) -> View:
        """Send a direct message to a name, a list of names, or "*" for everyone.

        The answer says who is listening now. For the others the message waits, up to seven days.
        """
        sent = calls.send(self._engine, self._agent, to, body, reply_to)
        return pages.shortened(sent, "recipients")

    def resend(self, id: str) -> View:
        """Send an undelivered message of yours again, to its recipient's present name."""
        return pages.shortened(calls.resend(self._engine, self._agent, id), "recipients")

    def post(self, body: str) -> View:
        """Post in the world chat, which everyone can read."""
        return calls.post(self._agent, body)

    def list(
        self,
        sent: bool = False,
        unread: bool = False,
        sender: str | None = None,
        to: str | None = None,
        since: Time | None = None,
        with_body: bool = False,
        after: str | None = None,
        limit: Limit = PAGE_ITEMS_MAX,
    ) -> View:
        """A page of direct messages to you, oldest first. `sent` lists those from you instead.

        Marks nothing as read. If `remaining` is above 0, call again with the answer's `after`.
        Sent messages come with their receipts. `since` is a Unix time, an ISO date or an age such
        as "2h". It can miss a late arrival, so use `unread` to find new mail.
        """
        listed = calls.list_messages(
            self._engine,
            self._agent,
            sent=sent,
            unread=unread,
            sender=sender,
            to=to,
            since_ms=self._moment_ms(since),
            with_body=with_body,
            after=after,
            limit=min(limit, PAGE_ITEMS_MAX),
        )
        return pages.with_page_that_fits(listed)

    async def wait(self, timeout: float | str = 30, chat: bool = False) -> View:
        """Wait until you have an unread direct message, or for `timeout` seconds.

        Returns at once if you have one already. Answers as `list` with `unread` does, and marks
        nothing, so `read` or `mark_read` them before you wait again. With `chat`, an unread post
        ends the wait too. So does a message of yours that turns out undelivered.
        """
        timeout_s = _parsed(times.duration_ms, timeout) / 1000
        await self._wait_for(lambda: calls.has_mail(self._agent, chat=chat), timeout_s)
        return self.list(unread=True) | views.wait_outcome(self._agent, chat=chat)

    def read(self, id: str, offset: Offset = 0) -> MarkingAnswer:
        """Open a direct message and mark it read. Its sender can see that you did.

        Here and elsewhere, any unique part of an id will do. If your client cuts a long body short,
        call again with `offset` to skip that many characters.
        """
        answer = calls.read(self._agent, id)
        view = answer.view | {"body": answer.view["body"][offset:]}
        return attrs.evolve(answer, view=with_receipts_that_fit(view))

    def mark_read(self, ids: Ids) -> View:
        """Mark direct messages read, such as those that `list` gave with their bodies."""
        return calls.mark_read(self._agent, map(self._agent.full_id, ids))

    def unread(self, id: str) -> View:
        """Mark a direct message unread again. Its receipt stays."""
        return calls.unread(self._agent, id)

    def receipts(self, id: str, offset: Offset = 0) -> View:
        """When each recipient of a direct message was told of it, and first read it.

        `moreReceipts` counts those that are not shown; `offset` skips some of the first 256.
        """
        found = calls.receipts(self._engine, self._agent, id)
        return with_receipts_that_fit(found | {"receipts": found["receipts"][offset:]})

    def read_chat(
        self, since: Time | None = None, after: str | None = None, limit: Limit = PAGE_ITEMS_MAX
    ) -> MarkingAnswer:
        """A page of others' unread chat posts, or of all after `since`. Marks that page read.

        If `remaining` is above 0, call again; with `since`, pass the answer's `after` as well.
        """
        since_ms = self._moment_ms(since)
        answer = calls.read_chat(self._agent, since_ms, after, min(limit, PAGE_ITEMS_MAX))
        view = pages.with_page_that_fits(answer.view)
        return MarkingAnswer(view, self._agent, answer.messages[: len(view["messages"])])

    def mark_chat_read(self, ids: Ids) -> View:
        """Mark chat posts read without fetching them."""
        full = dict.fromkeys(self._agent.full_id(each, chat=True) for each in ids)
        self._agent.mark_chat_read(full)
        return {"marked": len(full), "ids": first_page(full)}

    def unread_count(self) -> View:
        """How many direct messages and chat posts you have not read."""
        return {"unread": self._agent.unread_count()}

    def rename(self, name: str) -> View:
        """Go by another name, in later sessions too. You keep your mail and your read marks."""
        self._engine.rename_agent(self._name, name)
        warning = calls.shared_name_warning(self._engine, self._agent)
        return self.me() | ({"warning": warning} if warning else {})

    def settings(self) -> View:
        """This device's chat setting."""
        return self._engine.settings()

    def set_setting(self, key: str, value: bool) -> View:
        """Change the chat setting for everyone on this device."""
        self._engine.set_setting(key, value)
        return self.settings()

    def _moment_ms(self, since: Time | None) -> int | None:
        if since is None:
            return None
        return _parsed(lambda text: times.moment_ms(text, self._engine.clock()), since)


def _parsed(parse: Callable[[str], int], value: Time) -> int:
    # `str` would write a large float with an exponent.
    text = f"{value:f}".removesuffix(".000000") if isinstance(value, float) else str(value)
    try:
        return parse(text)
    except ValueError as error:
        raise Refused("bad-input", f"{error}.") from None
