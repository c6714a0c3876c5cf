# The settings of signals to upsample.
channels: null  # to fill; by default every numeric column
full_rate: []  # never thinned: inputs to the models that read other channels
inputs: null  # paper: a channel is filled from itself alone. all: networks read the others too
factor: 4  # one sample in this many is kept
max_gap: 2.5  # gaps longer than this many slow steps stay empty
rate_hz: null  # rows per second, for files with no time column
kinds: {}  # by channel: continuous, angle or discrete; otherwise detected
invalid: {}  # by channel, the values that mean "no data"; otherwise detected
valid_range: {}  # by channel, [lowest, highest]
