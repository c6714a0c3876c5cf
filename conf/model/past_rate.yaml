# Baseline: how often this component has failed on this asset so far.
_target_: aeroprog.studies.rare_failure.models.past_rate.PastRate
study: rare_failure
reads: [threshold, horizon, protocol]
prior_failures: 1.0  # each asset starts with so many, at the fleet's rate
