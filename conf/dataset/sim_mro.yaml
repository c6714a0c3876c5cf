# A simulated MRO fleet at the paper's size: 500 aircraft, 80 part numbers, about 35,000 rows.
defaults: [_parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.own.SimulatedMro
study: part_removal
aircraft: 500
part_numbers: 80
signal: 1.0  # 0 gives every part number a constant hazard
covariates: [asset_type, asset_age, serial_age, condition]
