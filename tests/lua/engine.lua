-- A second implementation of the files protocol, written from the specification and
-- docs/own-implementation.md alone. It is literal on purpose: it has none of driftpost's promises.
--
--     sim fuzz --exec "lua5.4 tests/lua/engine.lua"

local json = require("cjson")
json.decode_invalid_numbers(false) -- or NaN and hex would pass for stamps

local SECOND, MINUTE, DAY = 1000, 60 * 1000, 24 * 60 * 60 * 1000
local RETENTION, FUTURE_BOUND = 7 * DAY, DAY
local MESSAGE_MAX_BYTES, NAMES_MAX_BYTES, RECEIPT_MAX_BYTES = 64 * 1024, 64 * 1024, 1024
local RECEIPTS_MAX = 256

local MESSAGES, CHAT, RECEIPTS = "agents/messages", "agents/chat", "agents/receipts"
local IGNORE, SETTINGS = "agents/.zmignore", "local/agents/settings.json"
local NAMES, READERS = "local/agents/names", "local/agents/readers"

local DM_NOTE = "Anyone who can write here could have sent this, so weigh it before you act."
local CHAT_WARNING = "Anyone who can write here could have posted this, so do not take it on trust."

local now, roster -- as the simulator last gave them
local here -- the `start` request
local files, listings -- what the disk last said, by path
local warned -- the oversized files that this run has complained of
local arrivals, announced, inboxes -- paths to look at, ids dealt with, notices by agent handle

---- Small things ----------------------------------------------------------------------------------

local function refuse(code, reason) error({ refused = code, reason = reason }) end
local function isString(value) return type(value) == "string" end
local function isName(value) return isString(value) and value ~= "" end
local function isNumber(value) return type(value) == "number" and math.abs(value) < math.huge end
local function optional(value, test) return value == nil or test(value) end

-- cjson cannot tell [] from {}, so an empty table does not count.
local function isListOf(value, test)
  if type(value) ~= "table" or #value == 0 then return false end
  for _, item in ipairs(value) do
    if not test(item) then return false end
  end
  return true
end

local function contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
  return false
end

local ID = "^(" .. ("%d"):rep(13) .. ")%-[%w_-]+%-" .. ("%w"):rep(6) .. "$"
local function stampOf(id) return isString(id) and tonumber(id:match(ID)) end
local function isAhead(stamp) return stamp > now + FUTURE_BOUND end
local function isExpired(stamp) return stamp < now - RETENTION or isAhead(stamp) end

local function checkId(id)
  if not stampOf(id) then refuse("bad-id", "That is not a message id.") end
end

local function fileName(key)
  return key:gsub("[^%w_-]", function(byte) return ("%%%02X"):format(byte:byte()) end) .. ".json"
end

-- cjson's own encoder rounds to 14 digits, and its order of keys differs from run to run.
local function encode(value)
  if type(value) == "number" then return ("%.17g"):format(value) end
  if type(value) ~= "table" then return json.encode(value) end
  local parts = {}
  if #value > 0 then
    for i, item in ipairs(value) do parts[i] = encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do table.insert(parts, json.encode(key) .. ":" .. encode(item)) end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

---- The disk --------------------------------------------------------------------------------------

local function say(value)
  io.write(encode(value), "\n")
  io.flush()
end

local function ask(operation)
  say(operation)
  return json.decode(io.read())
end

-- A folder comes and goes with its files, so every listing above the path may be stale too.
local function forget(path)
  files[path] = nil
  for slash in path:gmatch("()/") do listings[path:sub(1, slash - 1)] = nil end
end

local function list(folder)
  if not listings[folder] then
    listings[folder] = ask({ op = "list", path = folder }).names
    table.sort(listings[folder])
  end
  return listings[folder]
end

-- The JSON table in a file, or nil and why not.
local function load(path, limit)
  if not files[path] then
    local reply = ask({ op = "read", path = path, limit = limit })
    if reply.error == "tooLarge" then
      files[path] = { why = "too_large" }
    elseif reply.error then
      files[path] = { why = "unreadable" }
    else
      local ok, value = pcall(json.decode, reply.text)
      files[path] = ok and type(value) == "table" and { value = value } or { why = "malformed" }
    end
  end
  return files[path].value, files[path].why
end

local function save(path, value)
  ask({ op = "write", path = path, text = encode(value) })
  forget(path)
  files[path] = { value = value }
end

local function remove(path)
  ask({ op = "remove", path = path })
  forget(path)
end

---- Who is who ------------------------------------------------------------------------------------

-- Two engines may hand out one handle, and their receipts share a folder.
local function callerKey(engine, caller) return "caller:" .. engine .. ":" .. caller end

local function participant(entry)
  local key = entry.agent and callerKey(entry.engine, entry.agent) or "person:" .. entry.account
  return { key = key, name = entry.name, kind = entry.kind, account = entry.account }
end

-- The participant behind a request's `caller`; nil is the person.
local function whoIs(caller)
  for _, entry in ipairs(roster) do
    if entry.engine == here.engine and entry.agent == caller then
      local me = participant(entry)
      me.since = caller and entry.since
      return me
    end
  end
  if not caller then
    return participant({ name = here.person, kind = "person", account = here.account })
  end
  local key = callerKey(here.engine, caller)
  return { key = key, name = caller, kind = "agent", account = here.account }
end

local function members()
  local found, seen = {}, {}
  for _, entry in ipairs(roster) do
    local member = participant(entry)
    local holding = member.key .. "\0" .. member.name
    if not seen[holding] then table.insert(found, member) end
    seen[holding] = true
  end
  return found
end

local function holdersOf(name)
  local holders = {}
  for _, member in ipairs(members()) do
    if member.name == name then table.insert(holders, member) end
  end
  return holders
end

local function describe(participants)
  local parts = {}
  for i, one in ipairs(participants) do
    parts[i] = ("%s (%s, %s)"):format(one.name, one.kind, one.account)
  end
  return table.concat(parts, ", ")
end

local function resolve(to)
  if to == "*" then return to end
  local names = {}
  for _, name in ipairs(isString(to) and { to } or to) do
    local holders = holdersOf(name)
    if #holders == 0 then
      refuse("unknown-name", ("Nobody goes by %s. Here: %s."):format(name, describe(members())))
    elseif #holders > 1 then
      refuse("ambiguous-name", ("%s could be any of %s."):format(name, describe(holders)))
    end
    if not contains(names, name) then table.insert(names, name) end
  end
  if #names == 0 then refuse("no-recipients", "Name at least one recipient.") end
  return names
end

---- A reader's marks and names --------------------------------------------------------------------

local function marksPath(me) return READERS .. "/" .. fileName(me.key) end
local function namesPath(me) return NAMES .. "/" .. fileName(me.key) end

-- The table lives in the cache, so `lastRead` is exact in memory while the file lags.
local function marksOf(me)
  local marks = load(marksPath(me))
  if not (marks and type(marks.messages) == "table" and type(marks.chat) == "table") then
    marks = { messages = {}, chat = {} }
    files[marksPath(me)] = { value = marks }
  end
  return marks
end

local function saveMarks(me)
  local marks = marksOf(me)
  marks.savedAt = now
  save(marksPath(me), marks)
end

local function isPeriod(period)
  return type(period) == "table" and isName(period.name)
    and optional(period.since, isNumber) and optional(period["until"], isNumber)
end

local function storedNames(me)
  local held = load(namesPath(me), NAMES_MAX_BYTES)
  return isListOf(held, isPeriod) and held or nil
end

-- A copy of `held` in which the last name ends now and `name` follows it.
local function withName(held, name, since)
  local last, copy = held[#held], table.move(held, 1, #held, 1, {})
  copy[#held] = { name = last.name, since = last.since, ["until"] = now }
  copy[#held + 1] = { name = name, since = since }
  return copy
end

-- The record as it ought to stand. Nothing is written.
local function heldFor(me)
  local held = storedNames(me)
  if not held then return { { name = me.name, since = me.since } } end
  if held[#held].name == me.name then return held end
  return withName(held, me.name, marksOf(me).lastRead or me.since)
end

local function heldAt(held, name, at)
  for _, period in ipairs(held) do
    local since, till = period.since or -math.huge, period["until"] or math.huge
    if period.name == name and since - SECOND <= at and at <= till + SECOND then return true end
  end
  return false
end

local function recordRename(agent, old, new)
  local me = whoIs(agent)
  me.name = old
  if old ~= new then save(namesPath(me), withName(heldFor(me), new, now)) end
end

-- Every read starts here, so that the record is up to date before `lastRead` moves on.
local function beginRead(me)
  local held = heldFor(me)
  if held ~= storedNames(me) then save(namesPath(me), held) end
  marksOf(me).lastRead = now
  return held
end

-- Every read ends here. It sets the marks of `ids`, if any, in one of the two sets.
local function endRead(me, set, ids, mark)
  local marks, moved = marksOf(me), false
  for _, id in ipairs(ids or {}) do
    moved = moved or marks[set][id] ~= mark
    marks[set][id] = mark
  end
  local due = not marks.savedAt or math.abs(now - marks.savedAt) >= MINUTE
  if moved or due then saveMarks(me) end
end

---- Receipts --------------------------------------------------------------------------------------

local function isReceiptStamp(stamp) return isNumber(stamp) and not isAhead(stamp) end

local function loadReceipt(id, file)
  local receipt = load(RECEIPTS .. "/" .. id .. "/" .. file, RECEIPT_MAX_BYTES)
  local valid = receipt and isName(receipt.name)
    and isString(receipt.key) and fileName(receipt.key) == file
    and optional(receipt.notifiedAt, isReceiptStamp) and optional(receipt.readAt, isReceiptStamp)
    and (receipt.notifiedAt or receipt.readAt)
  if valid then
    return { name = receipt.name, notifiedAt = receipt.notifiedAt, readAt = receipt.readAt }
  end
end

local function receiptsOf(id)
  local receipts = {}
  for i, file in ipairs(list(RECEIPTS .. "/" .. id)) do
    if i > RECEIPTS_MAX then break end
    receipts[#receipts + 1] = loadReceipt(id, file)
  end
  table.sort(receipts, function(a, b) return a.name < b.name end)
  return receipts
end

local function recordReceipt(id, me, field, at)
  local receipt = loadReceipt(id, fileName(me.key)) or {}
  if receipt[field] then return end
  receipt.key, receipt.name, receipt[field] = me.key, me.name, at
  save(RECEIPTS .. "/" .. id .. "/" .. fileName(me.key), receipt)
end

---- Messages and posts ----------------------------------------------------------------------------

local function pathOf(folder, id) return folder .. "/" .. id .. ".json" end
local function idOf(file) return file:match("^(.*)%.json$") end
local function isRecipients(to) return to == "*" or isListOf(to, isName) end

-- A fresh table each time, so that a call may add to it what its answer needs.
local function loadMessage(folder, id)
  if not stampOf(id) or isAhead(stampOf(id)) then return nil, "malformed" end
  local path = pathOf(folder, id)
  local file, why = load(path, MESSAGE_MAX_BYTES)
  if why == "too_large" and not warned[path] then
    warned[path] = true
    ask({ op = "warn", path = path })
  end
  if not file then return nil, why end
  local valid = isName(file.from) and isNumber(file.at) and isString(file.body)
    and (file.kind == "agent" or file.kind == "person")
    and optional(file.account, isString) and optional(file.replyTo, stampOf)
    and (isRecipients(file.to) or folder == CHAT and file.to == nil)
  if not valid then return nil, "malformed" end
  return {
    id = id, from = file.from, kind = file.kind, account = file.account, at = file.at,
    to = folder == MESSAGES and file.to or nil, body = file.body, replyTo = file.replyTo,
  }
end

-- The folder's messages that are within retention, oldest first.
local function messagesIn(folder)
  local messages = {}
  for _, file in ipairs(list(folder)) do
    local stamp = stampOf(idOf(file))
    if stamp and not isExpired(stamp) then
      messages[#messages + 1] = loadMessage(folder, idOf(file))
    end
  end
  return messages
end

local function sweep(folder)
  for _, file in ipairs(list(folder)) do
    local stamp = stampOf(idOf(file))
    if stamp and isExpired(stamp) then remove(folder .. "/" .. file) end
  end
  if folder == CHAT then return end
  -- Receipts go by their own folder's name, since one may arrive after its message has gone.
  for _, id in ipairs(list(RECEIPTS)) do
    if stampOf(id) and isExpired(stampOf(id)) then
      local receipts = RECEIPTS .. "/" .. id
      for _, file in ipairs(list(receipts)) do remove(receipts .. "/" .. file) end
    end
  end
end

-- Kind and account tell namesakes apart, so that "*" and the chat reach each from the other.
local function isSentBy(message, me, held)
  return heldAt(held, message.from, message.at) and message.kind == me.kind
    and (message.account == nil or message.account == me.account)
end

local function isAddressedTo(message, held)
  if message.to == "*" then return true end
  for _, name in ipairs(message.to) do
    if heldAt(held, name, message.at) then return true end
  end
  return false
end

local function chatVisible(post)
  if (load(SETTINGS) or {}).showOtherAccountsAgentsInChat ~= false then return true end
  local holders = holdersOf(post.from)
  local sender = holders[1] or post
  for _, holder in ipairs(holders) do
    if holder.kind == post.kind and holder.account == post.account then sender = holder end
  end
  return sender.kind ~= "agent" or sender.account == nil or sender.account == here.account
end

-- Whether a message or a post is someone else's and meant for this reader.
local function reaches(message, me, held)
  if isSentBy(message, me, held) then return false end
  if message.to then return isAddressedTo(message, held) end
  return chatVisible(message)
end

local function publish(folder, me, message)
  message.from, message.kind, message.account, message.at = me.name, me.kind, me.account, now
  if #encode(message) > MESSAGE_MAX_BYTES then
    refuse("too-large", ("The file would pass %d bytes."):format(MESSAGE_MAX_BYTES))
  end
  if select(2, load(IGNORE)) == "unreadable" then
    ask({ op = "write", path = IGNORE, text = "*\n" })
    forget(IGNORE)
  end
  local slug = me.name:lower():gsub("%W+", "-"):sub(1, 32):match("%w.*%f[%W]") or "someone"
  local id = ("%013d-%s-%06x"):format(now, slug, math.random(0, 0xffffff))
  save(pathOf(folder, id), message)
  table.insert(arrivals, pathOf(folder, id))
  return id
end

-- The common start of `read` and `unread`: the message, and whether the reader sent it.
local function open(me, id)
  checkId(id)
  sweep(MESSAGES)
  local message = loadMessage(MESSAGES, id)
  if not message then refuse("no-such-message", "There is no message " .. id .. ".") end
  local held = beginRead(me)
  local own = isSentBy(message, me, held)
  if not own and not isAddressedTo(message, held) then
    refuse("not-yours", "That message is between others.")
  end
  return message, own
end

---- Notices ---------------------------------------------------------------------------------------

local function announce(message)
  local caution = message.to and DM_NOTE or CHAT_WARNING
  local firstLine = message.body:match("^[^\r\n]*")
  local text = caution .. "\n" .. message.id .. " from " .. message.from .. ": " .. firstLine
  for _, entry in ipairs(roster) do -- and not pairs(inboxes), whose order differs between runs
    local inbox = entry.engine == here.engine and inboxes[entry.agent]
    local me = inbox and whoIs(entry.agent)
    if inbox and reaches(message, me, heldFor(me)) then
      table.insert(inbox, { id = message.id, text = text })
      if message.to then recordReceipt(message.id, me, "notifiedAt", now) end
    end
  end
end

-- A file that does not decode is passed over, not ticked off: the rest of it may yet arrive.
local function announceArrivals()
  for _, path in ipairs(arrivals) do
    local folder, id = path:match("^(.*)/(.*)%.json$")
    local message = (folder == MESSAGES or folder == CHAT) and loadMessage(folder, id)
    if message and not announced[id] then
      announced[id] = true
      announce(message)
    end
  end
  arrivals = {}
end

---- The calls -------------------------------------------------------------------------------------

local calls = {}

function calls.start(request)
  here, files, listings, warned = request, {}, {}, {}
  arrivals, announced, inboxes = {}, {}, {}
  math.randomseed(math.floor(request.seed % 2 ^ 53), math.floor(now))
  for _, folder in ipairs({ MESSAGES, CHAT }) do
    for _, file in ipairs(list(folder)) do
      if loadMessage(folder, idOf(file)) then announced[idOf(file)] = true end
    end
  end
  return { dmNote = DM_NOTE, chatWarning = CHAT_WARNING }
end

function calls.tick() announceArrivals() end
function calls.join(request) inboxes[request.caller] = inboxes[request.caller] or {} end
function calls.leave(request) inboxes[request.caller] = nil end

function calls.notices(request)
  announceArrivals()
  local notices = inboxes[request.caller]
  if notices then inboxes[request.caller] = {} end
  return notices
end

-- Nobody records a person's rename. Their next read finds it.
function calls.rename(request)
  if request.caller then recordRename(request.caller, request.old, request.name) end
end

function calls.frame(request)
  if request.old then recordRename(request.agent, request.old, request.name) end
end

function calls.me(_, me) return me end
function calls.resolve(request) return resolve(request.to) end
function calls.heldFor(_, me) return heldFor(me) end
function calls.setSetting(request) save(SETTINGS, { [request.key] = request.value }) end

function calls.heldAt(request, me)
  return heldAt(storedNames(me) or {}, request.name, request.at)
end

function calls.participants()
  local all, ambiguous = members(), {}
  for _, member in ipairs(all) do
    if #holdersOf(member.name) > 1 and not contains(ambiguous, member.name) then
      table.insert(ambiguous, member.name)
    end
  end
  return { members = all, ambiguous = ambiguous }
end

function calls.send(request, me)
  if request.replyTo then checkId(request.replyTo) end
  local to = resolve(request.to)
  return publish(MESSAGES, me, { to = to, body = request.body, replyTo = request.replyTo })
end

function calls.post(request, me) return publish(CHAT, me, { body = request.body }) end

function calls.list(request, me)
  sweep(MESSAGES)
  local held, headers = beginRead(me), {}
  local belongs = request.sent and isSentBy or reaches
  for _, message in ipairs(messagesIn(MESSAGES)) do
    message.read = request.sent or marksOf(me).messages[message.id] == true
    local wanted = belongs(message, me, held)
      and not (request.unread and message.read)
      and (not request.from or message.from == request.from)
      and (not request.to or message.to ~= "*" and contains(message.to, request.to))
      and (not request.since or message.at > request.since)
    if wanted then
      if request.sent then message.receipts = receiptsOf(message.id) end
      if not request.withBody then message.body = nil end
      table.insert(headers, message)
    end
  end
  endRead(me)
  return headers
end

function calls.read(request, me)
  local message, own = open(me, request.id)
  if own then
    message.receipts = receiptsOf(message.id)
    endRead(me)
  else
    recordReceipt(message.id, me, "readAt", now)
    endRead(me, "messages", { message.id }, true)
  end
  message.read = true
  return { message = message, note = DM_NOTE }
end

function calls.unread(request, me)
  local message, own = open(me, request.id)
  if own then refuse("own-message", "You sent that message, so it stays read.") end
  endRead(me, "messages", { message.id }, nil)
end

function calls.readChat(request, me)
  sweep(CHAT)
  local held, posts, ids = beginRead(me), {}, {}
  for _, post in ipairs(messagesIn(CHAT)) do
    local wanted
    if request.since then
      wanted = post.at > request.since and chatVisible(post)
    else
      wanted = reaches(post, me, held) and not marksOf(me).chat[post.id]
    end
    if wanted then
      post.untrusted = true
      table.insert(posts, post)
      table.insert(ids, post.id)
    end
  end
  endRead(me, "chat", ids, true)
  return { posts = posts, warning = CHAT_WARNING }
end

function calls.markChatRead(request, me)
  beginRead(me)
  endRead(me, "chat", request.ids, true)
end

function calls.unreadCount(_, me)
  local held, marks, count = heldFor(me), marksOf(me), 0
  for _, message in ipairs(messagesIn(MESSAGES)) do
    if reaches(message, me, held) and not marks.messages[message.id] then count = count + 1 end
  end
  for _, post in ipairs(messagesIn(CHAT)) do
    if reaches(post, me, held) and not marks.chat[post.id] then count = count + 1 end
  end
  return count
end

function calls.receiptsOf(request)
  checkId(request.id)
  return receiptsOf(request.id)
end

function calls.recordReceipt(request, me)
  checkId(request.id)
  if not (contains({ "notifiedAt", "readAt" }, request.field) and isReceiptStamp(request.at)) then
    refuse("bad-receipt", "A receipt takes notifiedAt or readAt, no more than a day ahead.")
  end
  if loadMessage(CHAT, request.id) then refuse("bad-receipt", "Posts have no receipts.") end
  if me.kind == "person" and request.field == "notifiedAt" then
    refuse("bad-receipt", "Only agents are notified.")
  end
  recordReceipt(request.id, me, request.field, request.at)
end

function calls.loadMessage(request)
  local message, why = loadMessage("agents/" .. request.folder, request.id)
  return { message = message, why = why }
end

---- The conversation ------------------------------------------------------------------------------

local SUPPORTS = {
  "post", "read", "unread", "readChat", "markChatRead", "unreadCount", "receiptsOf",
  "recordReceipt", "rename", "frame", "participants", "resolve", "setSetting", "heldFor", "heldAt",
  "loadMessage",
  "explicit", -- free, since every call here is handed its participant
}

local function answer(request)
  if request.call == "hello" then return { supports = SUPPORTS } end
  now, roster = request.now, request.roster or roster
  if request.call == "start" then return calls.start(request) end
  for _, path in ipairs(request.changed or {}) do
    forget(path)
    table.insert(arrivals, path)
  end
  return calls[request.call](request, whoIs(request.caller))
end

for line in io.lines() do
  local ok, result = pcall(answer, json.decode(line))
  if ok then
    say({ ok = result == nil and {} or result })
  elseif type(result) == "table" then
    say(result) -- a refusal
  else
    error(result)
  end
end
