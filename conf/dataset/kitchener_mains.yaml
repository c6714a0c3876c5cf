# Real water mains of the City of Kitchener and their breaks, which peak in winter.
defaults: [_parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.kitchener.KitchenerMains
study: part_removal
records_start: "1997-01-01"
records_end: "2022-12-31"
covariates: [length, serial_age]
