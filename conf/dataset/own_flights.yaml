# Your own flight recordings, as tables or DASHlink .mat files, and your removals.
defaults: [_files, _readings, _self_]
_target_: aeroprog.studies.health_stage.datasets.own_flights.OwnFlights
study: health_stage
altitude: altitude  # the column's name
altitude_unit: ft  # or m
pairs: {}  # left and right sensors, as in {pressure: [PRESS_L, PRESS_R]}
sensors: {}  # those with no twin, as in {oil: OIL_TEMP}
discretes:  # each optional, as in {column: WOW, above: 0.5}, or with `below`
  engines_running: null
  flaps_extended: null
  takeoff_thrust: null
  airborne: null
  gear_down: null
time_column: time
rate_hz: null  # rows per second, of a table with no time column
kinds: {}  # by column, where detection is wrong: continuous, angle or discrete
invalid: {}  # values that mean no data, as in {EGT_1: [-999]}; [] keeps every value
valid_range: {}  # as in {EGT_1: [0, 1200]}
features:
  difference: true  # each side's sensor minus the other side's
