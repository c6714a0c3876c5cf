# Baseline: the number of recent messages of any code.
_target_: aeroprog.studies.rare_failure.models.message_count.MessageCount
study: rare_failure
reads: [threshold, horizon, protocol]
windows: [1, 3, 10, 20]  # steps to count over; validation data chooses
