# Your own health indicators by date or cycle, and your removals.
defaults: [_files, _readings, _self_]
_target_: aeroprog.studies.health_stage.datasets.own_series.OwnSeries
study: health_stage
missing_values: null  # numbers that mean "not measured", such as [-999]
repeated_times: null  # rows of one asset and time: `average` them, or the cycles `restart` each life
