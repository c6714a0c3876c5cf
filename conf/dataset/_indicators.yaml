# How indicators become the inputs of a health-stage model.
inputs: null  # for every model: paper, or all with age and starting level too; null lets each choose
features:
  acd: true  # replace each indicator by its monotone trend
  acd_window: 50  # readings in each trend, under protocol=forecast
  acd_every: 1  # readings between two fits of the trend; more is quicker, and lags
  select: 8  # how many indicators the random forest keeps; null keeps all
  life_context: true  # ours: the GRU also reads age and starting level, where `inputs` is null
  start_readings: 40  # how many of a life's readings set its starting level
