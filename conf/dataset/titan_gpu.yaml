# Real records of the Titan supercomputer's GPUs, with two causes of failure.
defaults: [_parts, _self_]
study: part_removal
_target_: aeroprog.studies.part_removal.public.TitanGpu
separate_reasons: [DBE, OTB]
ignored_reasons: [swap]
