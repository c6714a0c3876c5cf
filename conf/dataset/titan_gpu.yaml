# Real records of the Titan supercomputer's GPUs, with two causes of failure.
defaults: [_parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.public.TitanGpu
study: part_removal
separate_reasons: [DBE, OTB]
ignored_reasons: [swap]
covariates: [cage, slot, node]
