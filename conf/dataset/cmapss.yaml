# Public: NASA's simulated C-MAPSS turbofans, with NASA's test split.
defaults: [_indicators, _self_]
_target_: aeroprog.studies.health_stage.datasets.public.Cmapss
study: health_stage
subset: FD001
features:
  acd: false
  select: null
