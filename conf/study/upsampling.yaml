# Restore signals that were recorded too slowly, with the best method for each channel.
_target_: aeroprog.studies.upsampling.study.Upsampling
reads: [protocol]  # whatever the model
baselines: [forward_fill, linear, cubic]
candidates: [linear, quadratic, cubic, knn, cross_channel]
template:
  experiment: bilstm_sorties
  overrides: [dataset.sorties=36, dataset.seconds=30]
  dataset: own_signals
  predict: slow  # the folder of flights to fill
  settings: |
    channels: null  # to fill, such as [pitch, roll]; by default every numeric column
    full_rate: []  # channels that will be recorded at the full rate, and so can help the others
    factor: 4  # learn to restore these flights from one sample in 4
    max_gap: 2.5  # gaps longer than this many slow steps stay empty
    rate_hz: null  # rows per second, if the files have no time column
    # Detected, and announced by check. Set any that is wrong:
    kinds: {}  # such as {heading: angle, gear: discrete, flap: continuous}
    invalid: {}  # values that mean "no data", such as {nz: [-3.375]}
    valid_range: {}  # such as {nz: [-1, 4]}
    # If the time column has another name:
    # tables: {flights: {columns: {time: Clock}}}
