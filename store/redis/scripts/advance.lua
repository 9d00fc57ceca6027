-- Sets a reader's cursor, and trims the log to the slowest cursor.
--
-- KEYS:    head, log, cursors
-- ARGV:    reader, seq, id, number of newest entries to spare
-- Returns: 'ok' | 'forked'
local head, log, cursors = KEYS[1], KEYS[2], KEYS[3]
local reader, seq, id, tail = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

local headSeq = tonumber(redis.call('HGET', head, 'seq') or '0')
if tonumber(seq) > headSeq then
  return 'forked'
end
local entry = redis.call('XRANGE', log, seq .. '-0', seq .. '-0')[1]
if entry and entry[2][2] ~= id then
  return 'forked'
end

local through = math.min(tonumber(seq), headSeq - tail)
local stored = redis.call('HGETALL', cursors)
for i = 1, #stored, 2 do
  if stored[i] ~= reader then
    through = math.min(through, tonumber(string.match(stored[i + 1], '^%d+')))
  end
end

-- Trimming goes first: a full Redis allows it, and then the rest of the script.
if through > 0 then
  redis.call('XTRIM', log, 'MINID', string.format('%d-0', through + 1))
end
local time = redis.call('TIME')
redis.call('HSET', cursors, reader, string.format('%s %d ', seq, tonumber(time[1]) * 1000000 + tonumber(time[2])) .. id)
return 'ok'
