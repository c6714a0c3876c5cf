# Simulated sorties with the paper's channels, and its statistics of vertical acceleration.
defaults: [_signals, _self_]
_target_: aeroprog.studies.upsampling.datasets.simulator.SimulatedSorties
study: upsampling
channels: [velocity_x, velocity_y, velocity_z, acceleration_x, acceleration_y, acceleration_z]
sorties: 138  # published
seconds: 120.0  # of each, at 25 Hz; the paper gives neither
signal: 1.0  # 0 is white noise
