-- Reads every record as of one position. MULTI could too, but a full Redis
-- refuses whatever is queued in it.
--
-- KEYS:    head, records
-- Returns: {key and 'VERSION VALUE' for each record, then head seq, head id}
local head, records = KEYS[1], KEYS[2]

local newest = redis.call('HMGET', head, 'seq', 'id')
local reply = redis.call('HGETALL', records)
reply[#reply + 1] = newest[1] or '0'
reply[#reply + 1] = newest[2] or ''
return reply
