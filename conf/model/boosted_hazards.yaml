# Ours: boosted trees that correct each part number's Weibull hazard.
_target_: aeroprog.studies.part_removal.models.boosted_hazards.BoostedHazards
study: part_removal
reads: [threshold, horizon, protocol]
bands: 8  # of age
depth: 2
