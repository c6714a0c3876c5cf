# Public: NASA's simulated C-MAPSS turbofans, with NASA's test split.
defaults: [_health_stage, _self_]
_target_: aeroprog.studies.health_stage.sources.Cmapss
study: health_stage
subset: FD001
features:
  acd: false
  select: null
