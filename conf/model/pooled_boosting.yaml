# Ours: boosted trees that all components share, so that each learns from the others' failures.
_target_: aeroprog.studies.rare_failure.models.pooled_boosting.PooledBoosting
study: rare_failure
reads: [threshold, horizon, protocol]
windows: [1, 4, 10, 25]
codes: 4  # those most over-represented before each component's failures
boosters: 3  # each on its own sample of healthy steps; their log-odds are averaged
trees: 200  # at most; validation data stops it
learning_rate: 0.2
negatives_per_positive: 30.0
