# How indicators become the inputs of a health-stage model.
features:
  acd: true  # replace each indicator by its monotone trend
  acd_window: 50  # readings in each trend, under protocol=forecast
  select: 8  # how many indicators the random forest keeps; null keeps all
  life_context: true  # ours: the GRU also reads each unit's age and starting level
  start_readings: 40  # how many of a life's readings set its starting level
