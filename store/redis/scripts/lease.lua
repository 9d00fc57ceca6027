-- Takes, renews or gives up a lease.
--
-- KEYS:    leases
-- ARGV:    name, holder, ttl in microseconds (0 gives it up)
-- Returns: 1 if holder has the lease, else 0
local leases = KEYS[1]
local name, holder, ttl = ARGV[1], ARGV[2], tonumber(ARGV[3])

local time = redis.call('TIME')
local now = tonumber(time[1]) * 1000000 + tonumber(time[2])

local stored = redis.call('HGET', leases, name)
if stored then
  local since, life, owner = string.match(stored, '^(%d+) (%d+) (.*)$')
  -- A lease from the far future is void too. Otherwise a failover to a server
  -- whose clock is behind would prolong a dead holder's lease by the difference.
  if owner ~= holder and math.abs(now - tonumber(since)) < tonumber(life) then
    return 0
  end
end

if ttl == 0 then
  redis.call('HDEL', leases, name)
  return 0
end
redis.call('HSET', leases, name, string.format('%d %d ', now, ttl) .. holder)
return 1
