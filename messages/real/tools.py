"""The calls that an agent gets as tools. Their docstrings are what the agent reads of them."""

from messages.handle import Handle
from messages.real import views
from messages.real.engine import FolderEngine
from messages.real.views import View

Names = str | list[str]
Ids = list[str]


class Tools:
    """Every public method is a tool."""

    def __init__(self, engine: FolderEngine, handle: str, agent: Handle) -> None:
        self._engine = engine
        self._handle = handle
        self._agent = agent

    def me(self) -> View:
        """Your name, your account and your stable key."""
        return views.participant(self._agent.me())

    def participants(self) -> View:
        """The people and agents on this world, and the names that more than one of them holds."""
        return views.roster(self._engine)

    def resolve(self, to: Names) -> View:
        """Check recipients without sending anything."""
        return {"to": self._engine.resolve(to)}

    def send(self, to: Names, body: str, reply_to: str | None = None) -> View:
        """Send a direct message to a name, a list of names, or "*" for everyone."""
        return {"id": self._agent.send(to, body, reply_to)}

    def post(self, body: str) -> View:
        """Post in the world chat, which everyone can read."""
        return {"id": self._agent.post(body)}

    def list(
        self,
        sent: bool = False,
        unread: bool = False,
        sender: str | None = None,
        to: str | None = None,
        since: int | None = None,
        with_body: bool = False,
    ) -> View:
        """Your direct messages, oldest first; with `sent`, those you sent and their receipts.

        Marks nothing as read. `since` is in Unix milliseconds and can miss a late arrival, so
        look for news with `unread`.
        """
        return views.headers(
            self._agent.list(
                sent=sent, unread=unread, sender=sender, to=to, since_ms=since, with_body=with_body
            )
        )

    def read(self, id: str) -> View:
        """Open a direct message and mark it read. Its sender can see that you did."""
        return views.opened(self._agent.read(id))

    def unread(self, id: str) -> View:
        """Mark a direct message unread again. Its receipt stays."""
        self._agent.unread(id)
        return {"id": id}

    def receipts(self, id: str) -> View:
        """When each recipient of a direct message was told of it, and first read it."""
        return views.receipts(self._engine.receipts_of(id))

    def read_chat(self, since: int | None = None) -> View:
        """Others' unread chat posts, or all after `since` (Unix milliseconds). Marks them read."""
        return views.chat(self._agent.read_chat(since))

    def mark_chat_read(self, ids: Ids) -> View:
        """Mark chat posts read without fetching them."""
        self._agent.mark_chat_read(ids)
        return {"ids": ids}

    def unread_count(self) -> View:
        """How many direct messages and chat posts you have not read."""
        return {"unread": self._agent.unread_count()}

    def rename(self, name: str) -> View:
        """Go by another name. You keep your mail and your read marks."""
        self._engine.rename(self._handle, name)
        return self.me()

    def settings(self) -> View:
        """This device's chat setting."""
        return self._engine.settings()

    def set_setting(self, key: str, value: bool) -> View:
        """Change the chat setting for everyone on this device."""
        self._engine.set_setting(key, value)
        return self.settings()
