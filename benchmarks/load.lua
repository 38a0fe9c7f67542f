-- For wrk. Each request has a new number where BODY has `@`, and `%` becomes one of 1,000 session names.
-- A reply is right only if it holds EXPECTED, and a request that got none counts as wrong.
local body, expected, prefix = os.getenv("BODY"), os.getenv("EXPECTED"), os.getenv("RUN")
local sent, thread = 0, nil
right = 0

function setup(only_thread)
  thread = only_thread
end

function request()
  sent = sent + 1
  return wrk.format("POST", nil, nil, (body:gsub("[@%%]", { ["@"] = prefix .. sent, ["%"] = sent % 1000 })))
end

function response(status, _, reply)
  if status == 200 and reply:find(expected, 1, true) then
    right = right + 1
  end
end

function done(summary, latency)
  local lost = summary.errors.connect + summary.errors.read + summary.errors.write + summary.errors.timeout
  print(summary.requests + lost, thread:get("right"), summary.duration, latency:percentile(50))
end
