_target_: aeroprog.studies.health_stage.study.HealthStage
reads: [horizon, protocol]  # whatever the model
baselines: [class_frequencies, stage_boosting]
candidates: [class_frequencies, stage_boosting, life_mixture, multiclass_gru]
template:
  experiment: multiclass_gru_b737
  overrides:
    - dataset.aircraft=18
    - dataset.years=10
    - dataset.flights=1800
    - dataset.cruise_minutes=1
    - dataset.signal=3
    - seed=1  # in many fleets this small, the test cannot find the wear
  dataset: own_flights
  settings: |
    altitude: altitude  # the column in each recording
    altitude_unit: ft  # or m
    pairs:  # sensor: [left column, right column]
      temperature: [temperature_left, temperature_right]
      pressure: [pressure_left, pressure_right]
      flow: [flow_left, flow_right]
      vibration: [vibration_left, vibration_right]
    discretes:  # true where the column is `above` (or `below`) a value; leave out any you lack
      engines_running: {column: engines_running, above: 0.5}
      flaps_extended: {column: flaps_extended, above: 0.5}
      takeoff_thrust: {column: takeoff_thrust, above: 0.5}
      airborne: {column: airborne, above: 0.5}
      gear_down: {column: gear_down, above: 0.5}
    scheduled_reasons: [scheduled]  # also covers Sched., PLANNED and the like; add your own codes
    stale_days: 90  # a unit whose last flight is older is shown as unknown
    tables:  # if your files or columns have other names
      flights: {columns: {asset: asset, time: time, file: file}}
