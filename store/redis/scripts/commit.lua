-- Writes records and appends one log entry, or does neither.
--
-- KEYS:    head, log, records, marks
-- ARGV:    id, after seq, after id, backlog, encoded writes, events, backlog in bytes,
--          then for each write: key, expected version, 'ID VALUE' (empty deletes)
-- Returns: {'ok' | 'conflict' | 'forked', head seq, head id}
local head, log, records, marks = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local id, afterSeq, afterID, backlog, writes, events = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local maxBytes, firstWrite = tonumber(ARGV[7]), 8
-- Redis serves nobody while this runs, so records go in batches, of a size that unpack can take.
local batch = 500

local newest = redis.call('HMGET', head, 'seq', 'id', 'bytes')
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
local before = tonumber(newest[3] or '0')
local bytes = before + #id + #headID + #writes + #events
redis.call('HSET', head, 'seq', seq, 'id', id, 'bytes', string.format('%d', bytes))

-- A mark notes how many bytes had ever been logged before one entry in each
-- step, so that the log can be cut to size without reading it.
local step = maxBytes / 256
if before == 0 or math.floor(before / step) < math.floor(bytes / step) then
  for _ = 2, redis.call('RPUSH', marks, string.format('%s %d', seq, before)) do
    if bytes + step - tonumber(string.match(redis.call('LINDEX', marks, 0), '%d+$')) <= maxBytes then
      break
    end
    redis.call('LPOP', marks)
    redis.call('XTRIM', log, 'MINID', string.match(redis.call('LINDEX', marks, 0), '^%d+') .. '-0')
  end
end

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
