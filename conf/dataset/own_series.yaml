# Your own health indicators by date or cycle, and your removals.
defaults: [_files, _readings, _self_]
_target_: aeroprog.studies.health_stage.datasets.own_series.OwnSeries
study: health_stage
