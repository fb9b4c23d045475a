"""One-line mistakes for engine.lua: (name, old text, new text, the rules that should catch it)."""

BUGS = [
    (
        "announces-again",
        "      announced[id] = true\n",
        "",
        "announce.once",
    ),
    (
        "announces-old-posts",
        "then announced[idOf(file)] = true end",
        "and folder == CHAT then table.insert(arrivals, CHAT .. '/' .. file) end",
        "announce.baseline",
    ),
    (
        "reach-of-a-minute",
        "since - SECOND <= at and at <= till + SECOND",
        "since - MINUTE <= at and at <= till + MINUTE",
        "rename.reach rename.held",
    ),
    (
        "list-forgets-old-names",
        "local wanted = belongs(message, me, held)",
        "local wanted = belongs(message, me, held)"
        " and (request.sent or isAddressedTo(message, { { name = me.name } }))",
        "rename.reach",
    ),
    (
        "later-read-moves-the-stamp",
        "if receipt[field] then return end",
        "",
        "receipt.never-back",
    ),
    (
        "posts-get-receipts",
        "if message.to then recordReceipt(",
        "if message then recordReceipt(",
        "receipt.true",
    ),
    (
        "keeps-six-days",
        "= 7 * DAY, DAY",
        "= 6 * DAY, DAY",
        "retention.guard",
    ),
    (
        "read-sets-no-mark",
        "{ message.id }, true)",
        "{ message.id }, nil)",
        "marks.read",
    ),
    (
        "saves-marks-at-every-read",
        "if moved or due then saveMarks(me) end",
        "saveMarks(me)",
        "marks.throttle",
    ),
    (
        "setting-starts-off",
        ".showOtherAccountsAgentsInChat ~= false",
        ".showOtherAccountsAgentsInChat == true",
        "announce.complete chat.visible unread.count",
    ),
    (
        "measures-the-body-alone",
        "if #encode(message) > MESSAGE_MAX_BYTES",
        "if #message.body > MESSAGE_MAX_BYTES",
        "send.file",
    ),
    (
        "decodes-every-time",
        "if not files[path] then",
        'if not files[path] or path:find("^agents/") then',
        "cache.once",
    ),
    (
        "headers-keep-the-body",
        "if not request.withBody then message.body = nil end",
        "",
        "message.faithful",
    ),
    (
        "held-for-writes-the-record",
        "function calls.heldFor(_, me) return heldFor(me) end",
        "function calls.heldFor(_, me) return beginRead(me) end",
        "rename.record",
    ),
]
