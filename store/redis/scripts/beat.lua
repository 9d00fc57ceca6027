-- Stores a member's beat, forgets the old ones and lists the rest.
--
-- KEYS:    beats
-- ARGV:    member (empty only reads), note, life in microseconds
-- Returns: {now in microseconds, then member and 'TIME NOTE' for each beat}
local beats = KEYS[1]
local member, note, life = ARGV[1], ARGV[2], tonumber(ARGV[3])

local time = redis.call('TIME')
local now = tonumber(time[1]) * 1000000 + tonumber(time[2])
local reply = {string.format('%d', now)}

if member ~= '' then
  redis.call('HSET', beats, member, reply[1] .. ' ' .. note)
end

local stored = redis.call('HGETALL', beats)
for i = 1, #stored, 2 do
  if now - tonumber(string.match(stored[i + 1], '^%d+')) < life then
    reply[#reply + 1] = stored[i]
    reply[#reply + 1] = stored[i + 1]
  elseif member ~= '' then
    redis.call('HDEL', beats, stored[i])
  end
end
return reply
