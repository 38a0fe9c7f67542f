# The action handlers.working_days, which runs working_days.py in a sandbox. Grant it under `roles` to use it.
name: working_days
description: Count the days from Monday to Friday between two dates, both included.
parameters:
  start: { type: date, required: true }
  end: { type: date, required: true }
timeout: 10s
# Its data is no customer's, so `run` does not get the role's scope.
unscoped: true
# files: { read: [data] }
# network: { enabled: true, whitelist: [api.example.com] }
# env: [ORDERS_TOKEN]
