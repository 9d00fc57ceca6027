-- Writes records and appends one log entry, or does neither.
--
-- KEYS:    head, log, records
-- ARGV:    id, after seq, after id, backlog, encoded writes, events,
--          then key, expected version and value for each write
-- Returns: {'ok' | 'conflict' | 'forked', head seq, head id}
local head, log, records = KEYS[1], KEYS[2], KEYS[3]
local id, afterSeq, afterID, backlog, writes, events = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local firstWrite = 7

local newest = redis.call('HMGET', head, 'seq', 'id')
local headSeq, headID = newest[1] or '0', newest[2] or ''

if afterSeq ~= '0' and not (afterSeq == headSeq and afterID == headID) then
  local entry = redis.call('XRANGE', log, afterSeq .. '-0', afterSeq .. '-0')[1]
  if not entry or entry[2][2] ~= afterID then
    return {'forked', headSeq, headID}
  end
end

for i = firstWrite, #ARGV, 3 do
  local stored = redis.call('HGET', records, ARGV[i])
  local version = stored and string.sub(stored, 1, string.find(stored, ' ', 1, true) - 1) or ''
  if version ~= ARGV[i + 1] then
    return {'conflict', headSeq, headID}
  end
end

-- A failing script keeps its earlier writes, so the one that can fail goes
-- first. Redis applies its memory limit to a script's first write only.
local seq = string.format('%d', tonumber(headSeq) + 1)
redis.call('XADD', log, 'MAXLEN', backlog, seq .. '-0', 'id', id, 'prev', headID, 'writes', writes, 'events', events)
redis.call('HSET', head, 'seq', seq, 'id', id)
for i = firstWrite, #ARGV, 3 do
  if ARGV[i + 2] == '' then
    redis.call('HDEL', records, ARGV[i])
  else
    redis.call('HSET', records, ARGV[i], id .. ' ' .. ARGV[i + 2])
  end
end
return {'ok', seq, id}
