-- Writes an entry unless a read that began later is there. Returns 1 to ask for the body.
local key = KEYS[1]
local began, digest, body, lifetime, latestPlausible = unpack(ARGV)

local old = redis.pcall('HMGET', key, 'began', 'digest')
local oldBegan = old[1] and string.match(old[1], '^%d+$') and tonumber(old[1])
if not oldBegan or oldBegan > tonumber(latestPlausible) then
  redis.call('DEL', key)
  old, oldBegan = {}, 0
end
if oldBegan > tonumber(began) or oldBegan == tonumber(began) and digest == '' then
  return 0
end

if digest == '' then
  redis.call('HDEL', key, 'body')
elseif body ~= '' then
  redis.call('HSET', key, 'body', body)
elseif old[2] ~= digest or redis.call('HEXISTS', key, 'body') == 0 then
  return 1
end
redis.call('HSET', key, 'began', began, 'digest', digest)
redis.call('PEXPIRE', key, lifetime)
return 0
