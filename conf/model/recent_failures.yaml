# Baseline: the number of this component's recent failures on this asset.
_target_: aeroprog.studies.rare_failure.models.recent_failures.RecentFailures
study: rare_failure
reads: [threshold, horizon, protocol]
windows: [1, 3, 7, 30, 90]  # steps to count over; the data before the test period chooses
