# Baseline: gradient boosting on recent counts per code, part ages and asset attributes.
_target_: aeroprog.studies.rare_failure.models.message_boosting.MessageBoosting
study: rare_failure
reads: [threshold, horizon, protocol]
windows: [1, 5, 20]
codes: 30  # those most associated with the component's failures
trees: 300  # at most; validation data stops it
learning_rate: 0.1
negatives_per_positive: 30.0
