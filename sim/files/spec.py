"""The specification's constants and paths, and the names by which rules cite it."""

from sim.scenario.values import DAY, MINUTE, SECOND

RETENTION_MS = 7 * DAY
FUTURE_BOUND_MS = DAY
REACH_MS = SECOND  # of a name period, past each of its ends
THROTTLE_MS = MINUTE  # between writes of a reader's file for its last read alone

MESSAGE_MAX_BYTES = 64 * 1024
NAME_RECORD_MAX_BYTES = 64 * 1024
RECEIPT_MAX_BYTES = 1024
RECEIPTS_MAX = 256

EVERYONE = "*"
CHAT_SETTING = "showOtherAccountsAgentsInChat"

IGNORE_FILE = "agents/.zmignore"
MESSAGES = "agents/messages/"
CHAT = "agents/chat/"
RECEIPTS = "agents/receipts/"
LOCAL = "local/"
NAMES = "local/agents/names/"
READERS = "local/agents/readers/"

# The specification has no headings, so its paragraphs are counted from the one after the title.
ON_FILES = "paragraph 1, on files and retention"
ON_ADDRESSING = "paragraph 2, on addressing"
ON_TRUST = "paragraph 3, on trust"
ON_CALLERS = "paragraph 4, on callers"
ON_NAMES = "paragraph 5, on name periods"
ON_READERS = "paragraph 6, on a reader's file and the chat setting"
ON_RECEIPTS = "paragraph 7, on receipts"
ON_CACHING = "paragraph 8, on decoding once"
ON_NOTICES = "paragraph 9, on notices"
ON_CALLS = "the table of calls"
DECIDED = "driftpost's own decisions"


def promise(number: int) -> str:
    return f"driftpost's promise {number}"


def in_window(stamp_ms: int, clock_ms: int) -> bool:
    return -FUTURE_BOUND_MS <= clock_ms - stamp_ms <= RETENTION_MS
