# Simulated: 1 Hz bleed-air recordings of 40 B737s over six years.
defaults: [_readings, _self_]
_target_: aeroprog.studies.health_stage.datasets.own_flights.SimulatedB737
study: health_stage
signal: 1.0  # 0 leaves nothing to predict
aircraft: 40
years: 6
flights: 12000  # thinned; the paper has 60000
distinct_flights: 2500  # more fly these again, each with its own wear; null makes every one anew
cruise_minutes: 70  # on average, which makes a recording about two hours long
features:
  difference: true  # each side's sensor minus the other side's
