# Real engine replacements of an ageing fleet of 162 buses, with monthly odometers.
defaults: [_parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.madison.MadisonBuses
study: part_removal
records_start: "1974-12-01"
records_end: "1985-05-01"
covariates: [asset_age]
