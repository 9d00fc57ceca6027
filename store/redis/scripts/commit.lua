-- Writes records and appends one log entry, or does neither.
--
-- KEYS:    head, log, records
-- ARGV:    id, after seq, after id, backlog, encoded writes, events,
--          then for each write: key, expected version, 'ID VALUE' (empty deletes)
-- Returns: {'ok' | 'conflict' | 'forked', head seq, head id}
local head, log, records = KEYS[1], KEYS[2], KEYS[3]
local id, afterSeq, afterID, backlog, writes, events = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local firstWrite = 7
-- Redis serves nobody while this runs, so records go in batches, of a size that unpack can take.
local batch = 500

local newest = redis.call('HMGET', head, 'seq', 'id')
local headSeq, headID = newest[1] or '0', newest[2] or ''

if afterSeq ~= '0' and not (afterSeq == headSeq and afterID == headID) then
  local entry = redis.call('XRANGE', log, afterSeq .. '-0', afterSeq .. '-0')[1]
  if not entry or entry[2][2] ~= afterID then
    return {'forked', headSeq, headID}
  end
end

for first = firstWrite, #ARGV, 3 * batch do
  local keys = {}
  for i = first, math.min(first + 3 * batch - 1, #ARGV), 3 do
    keys[#keys + 1] = ARGV[i]
  end
  for n, stored in ipairs(redis.call('HMGET', records, unpack(keys))) do
    local version = stored and string.sub(stored, 1, string.find(stored, ' ', 1, true) - 1) or ''
    if version ~= ARGV[first + 3 * n - 2] then
      return {'conflict', headSeq, headID}
    end
  end
end

-- A failing script keeps its earlier writes, so the one that can fail goes
-- first. Redis applies its memory limit to a script's first write only.
local seq = string.format('%d', tonumber(headSeq) + 1)
redis.call('XADD', log, 'MAXLEN', backlog, seq .. '-0', 'id', id, 'prev', headID, 'writes', writes, 'events', events)
redis.call('HSET', head, 'seq', seq, 'id', id)

local words = {}
for i = firstWrite, #ARGV, 3 do
  local deleting = ARGV[i + 2] == ''
  words[#words + 1] = ARGV[i]
  if not deleting then
    words[#words + 1] = ARGV[i + 2]
  end
  local nextValue = ARGV[i + 5]
  if not nextValue or (nextValue == '') ~= deleting or #words >= batch then
    redis.call(deleting and 'HDEL' or 'HSET', records, unpack(words))
    words = {}
  end
end
return {'ok', seq, id}
