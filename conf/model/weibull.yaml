# Baseline: a censored Weibull for each part number and cause, pooled toward the fleet.
_target_: aeroprog.studies.part_removal.models.weibull.Weibull
study: part_removal
reads: [threshold, horizon, protocol]
