-- Reads a page of the records, and the position at which it was read. MULTI
-- could too, but a full Redis refuses whatever is queued in it.
--
-- KEYS:    head, records
-- ARGV:    cursor, page size
-- Returns: {key and 'VERSION VALUE' for each record, then next cursor, count of all records, head seq, head id}
local head, records = KEYS[1], KEYS[2]

local newest = redis.call('HMGET', head, 'seq', 'id')
local page = redis.call('HSCAN', records, ARGV[1], 'COUNT', ARGV[2])
local reply = page[2]
reply[#reply + 1] = page[1]
reply[#reply + 1] = tostring(redis.call('HLEN', records))
reply[#reply + 1] = newest[1] or '0'
reply[#reply + 1] = newest[2] or ''
return reply
