# Your own flight recordings, as tables or DASHlink .mat files, and your removals.
defaults: [_files, _readings, _self_]
_target_: aeroprog.studies.health_stage.datasets.own_flights.OwnFlights
study: health_stage
altitude: altitude  # the column's name
altitude_unit: ft  # or m
pairs: {}  # the sensors, as in {pressure: [PRESS_L, PRESS_R]}
discretes:  # each optional, as in {column: WOW, above: 0.5}, or with `below`
  engines_running: null
  flaps_extended: null
  takeoff_thrust: null
  airborne: null
  gear_down: null
time_column: time
rate_hz: 1  # of a recording with no time column
features:
  difference: true  # each side's sensor minus the other side's
