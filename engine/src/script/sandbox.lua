-- Builds the globals that scripts see, and returns them with the functions that run a script.
--
-- Every table that scripts share is an empty proxy, which forwards reads and refuses writes. The
-- functions that could get past a proxy, catch a halt or show an address are replaced.

local host, redis, libraries = ...
local caught, meet_unordered, unmodelled = host.caught, host.meet_unordered, host.unmodelled
local next, type = next, type

local is_proxy = {}
local sealed = {}

local function proxy(contents, assign)
  local guard = { __index = contents, __newindex = assign or host.assign, __metatable = sealed }
  local front = setmetatable({}, guard)
  is_proxy[front] = true
  return front, guard
end
is_proxy[setmetatable(sealed, { __newindex = host.assign, __metatable = sealed })] = true

local function refusing(name)
  return function() unmodelled('`' .. name .. '` in a script') end
end

local function expect_table(name, t)
  if type(t) ~= 'table' then
    host.fail(("bad argument #1 to '%s' (table expected, got %s)"):format(name, type(t)))
  end
end

local globals = {
  _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs,
  rawequal = rawequal, select = select, tonumber = tonumber, type = type,
}

-- Raw access.

local function expect_own(name, t)
  expect_table(name, t)
  if is_proxy[t] then unmodelled('`' .. name .. '` on a table that scripts share') end
end

function globals.rawget(t, key)
  expect_own('rawget', t)
  return rawget(t, key)
end

function globals.rawset(t, key, value)
  if is_proxy[t] then host.raw_assign() end
  expect_table('rawset', t)
  return rawset(t, key, value)
end

function globals.setmetatable(t, metatable)
  if is_proxy[t] then host.raw_assign() end
  expect_table('setmetatable', t)
  if type(metatable) == 'table' and rawget(metatable, '__mode') then unmodelled('weak tables') end
  return setmetatable(t, metatable)
end

local insert = table.insert
function table.insert(t, ...)
  if type(t) ~= 'table' or is_proxy[t] then expect_own('insert', t) end
  insert(t, ...)
end

-- Traversal, whose order is known only for an array.

local function has_several(t)
  return next(t, (next(t))) ~= nil
end

function globals.pairs(t)
  expect_own('pairs', t)
  if has_several(t) then
    local index = 0
    for key in next, t do
      index = index + 1
      if key ~= index then meet_unordered(key) end
    end
  end
  return next, t, nil
end

function globals.next(t, previous)
  expect_own('next', t)
  local key, value = next(t, previous)
  if key == nil then return nil end
  local index = previous == nil and 1 or type(previous) == 'number' and previous + 1
  if (not index or key ~= index) and (previous ~= nil or next(t, key) ~= nil) then
    meet_unordered(key)
  end
  return key, value
end
table.foreach = refusing('table.foreach')

local has_address = { table = true, ['function'] = true, thread = true }
function globals.tostring(...)
  local value, text = ..., tostring(...)
  if has_address[type(value)] and type(text) == 'string' and text:find('^%a+: 0?x?%x+$') then
    unmodelled('the address of a Lua ' .. type(value))
  end
  return text
end

-- Lua 5.1 overflows its count of results if the range is near 2^31.

local function is_huge(index)
  return index ~= nil and not (math.abs(tonumber(index) or 0) < 2 ^ 29)
end

function globals.unpack(t, first, last)
  expect_table('unpack', t)
  if is_huge(first) or is_huge(last) then unmodelled('`unpack` with an index past 2^29') end
  if (tonumber(last) or #t) - (tonumber(first) or 1) >= 8000 then
    host.fail('too many results to unpack')
  end
  return unpack(t, first, last)
end

-- Lua's matcher recurses on the C stack for each item of a pattern.

for _, name in ipairs({ 'find', 'match', 'gmatch', 'gsub' }) do
  local matcher = string[name]
  string[name] = function(text, pattern, ...)
    if type(pattern) == 'string' and #pattern > 2000 and not (name == 'find' and (select(2, ...))) then
      unmodelled('a Lua pattern of over 2000 bytes')
    end
    return matcher(text, pattern, ...)
  end
end
string.gfind = string.gmatch

-- Catching errors.

local function resumed(ok, ...)
  if ok then return ok, ... end
  return ok, caught((...))
end

local function protected(ok, ...)
  if ok then return ok, ... end
  local problem = caught((...))
  if type(problem) == 'table' and type(problem.err) == 'string' then problem = problem.err end
  return ok, problem
end

function globals.pcall(...)
  return protected(pcall(...))
end

function globals.xpcall(body, handler)
  return resumed(xpcall(body, function(problem)
    -- Lua counts no instructions in the handler of an error that the count itself raised.
    if not host.is_halted() then return handler(caught(problem)) end
  end))
end

local resume = coroutine.resume
function coroutine.resume(...)
  return resumed(resume(...))
end

-- Libraries.

math.random, math.randomseed = libraries.math.random, libraries.math.randomseed
libraries.math, libraries.string, libraries.table, libraries.coroutine = math, string, table, coroutine
for setting in ([[new encode_sparse_array encode_max_depth decode_max_depth encode_number_precision
    encode_keep_buffer encode_invalid_numbers decode_invalid_numbers]]):gmatch('%S+') do
  libraries.cjson[setting] = refusing('cjson.' .. setting)
end
for name, library in next, libraries do
  globals[name] = proxy(library)
end
getmetatable('').__metatable = proxy({ __index = globals.string })

-- While a library loads, it sees only these.
local loading = { register_function = redis.register_function, log = redis.log }
for _, level in ipairs({ 'DEBUG', 'VERBOSE', 'NOTICE', 'WARNING' }) do
  loading['LOG_' .. level] = redis['LOG_' .. level]
end
local strict = { __index = host.missing_global }
local load_globals = setmetatable({ redis = proxy(setmetatable(loading, strict)) }, strict)

redis.register_function = nil
globals.redis = proxy(setmetatable(redis, { __index = host.missing_member }))
local environment, guard = proxy(setmetatable(globals, strict), host.assign_global)
globals._G = environment

local record_failure, replicate_commands = host.record_failure, redis.replicate_commands

local function run_script(script, keys, argv)
  guard.__index, globals.KEYS, globals.ARGV = globals, keys, argv
  redis.replicate_commands = replicate_commands
  return xpcall(script, record_failure)
end

local function run_function(callback, keys, argv)
  guard.__index, globals.KEYS, globals.ARGV = globals, nil, nil
  redis.replicate_commands = nil
  return xpcall(function() return (callback(keys, argv)) end, record_failure)
end

local function run_library(body)
  guard.__index = load_globals
  return xpcall(body, record_failure)
end

return environment, run_script, run_function, run_library
