# Baseline: a random forest on the paper's features, with no autoencoder.
defaults: [_forest, _self_]
_target_: aeroprog.studies.part_removal.models.raw_forest.RawForest
study: part_removal
reads: [threshold, horizon, protocol]
per_part_number: false
max_rows: 50000
