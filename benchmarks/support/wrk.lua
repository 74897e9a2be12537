-- Sends each request in a file once, and saves each answer's body as a line of another file.
-- Each request follows a line that holds its length.

function init(args)
  requests = assert(io.open(args[1], "rb"))
  answers = assert(io.open(args[2], "wb"))
  refused, ran_out = 0, 0
end

function request()
  local length = requests:read("*l")
  if length then
    return requests:read(tonumber(length))
  end
  ran_out = 1
  wrk.thread:stop()
  return wrk.format()
end

function response(status, headers, body)
  if status == 200 then
    answers:write((body:gsub("\n", " ")), "\n")
    answers:flush()
  else
    refused = refused + 1
  end
end

local only_thread

function setup(thread)
  only_thread = thread
end

function done(summary, latency)
  local errors = summary.errors
  local failed = only_thread:get("refused") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"seconds": %f, "p99_ms": %f, "failed": %d, "ran_out": %d}',
    summary.duration / 1e6, latency:percentile(99) / 1e3, failed, only_thread:get("ran_out")))
end
