"""Direct messages and a world chat between people and agents, as synced files."""

from messages.activity import Status
from messages.answers import Chat, Header, Opened, Page, Unread
from messages.delivery import Undelivered
from messages.device import SHOW_OTHER_AGENTS
from messages.disk import Disk, TooLarge, Watch, WorldGone
from messages.engine import Engine
from messages.errors import Refused
from messages.folder import Flaw
from messages.handle import Handle
from messages.ids import is_id
from messages.message import CHAT_WARNING, DM_NOTE, MESSAGE_MAX_BYTES, Message
from messages.notices import Notice
from messages.participant import EVERYONE, Participant
from messages.periods import Period, held_at, is_addressed_to
from messages.presence import Presence
from messages.receipt import RECEIPT_MAX_BYTES, Receipt
from messages.receipts import RECEIPTS_MAX
from messages.retention import FUTURE_BOUND_MS, RETENTION_MS
from messages.roster import Participants
from messages.why import Explanation, Outcome

__all__ = [
    "CHAT_WARNING",
    "DM_NOTE",
    "EVERYONE",
    "FUTURE_BOUND_MS",
    "MESSAGE_MAX_BYTES",
    "RECEIPTS_MAX",
    "RECEIPT_MAX_BYTES",
    "RETENTION_MS",
    "SHOW_OTHER_AGENTS",
    "Chat",
    "Disk",
    "Engine",
    "Explanation",
    "Flaw",
    "Handle",
    "Header",
    "Message",
    "Notice",
    "Opened",
    "Outcome",
    "Page",
    "Participant",
    "Participants",
    "Period",
    "Presence",
    "Receipt",
    "Refused",
    "Status",
    "TooLarge",
    "Undelivered",
    "Unread",
    "Watch",
    "WorldGone",
    "held_at",
    "is_addressed_to",
    "is_id",
]
