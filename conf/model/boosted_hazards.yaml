# Ours: boosted trees that correct each part number's Weibull hazard.
study: part_removal
_target_: aeroprog.studies.part_removal.boosting.BoostedHazards
reads: [threshold, horizon, protocol]
bands: 8  # of age
depth: 2
