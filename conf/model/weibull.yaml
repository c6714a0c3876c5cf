# Baseline: a censored Weibull for each part number and cause, pooled toward the fleet.
study: part_removal
_target_: aeroprog.studies.part_removal.baselines.Weibull
reads: [threshold, horizon, protocol]
