# Public: 36 real flights of a small quadrotor at 100 Hz.
defaults: [_signals, _self_]
_target_: aeroprog.studies.upsampling.datasets.public.NanoBench
study: upsampling
channels: [vx, vy, vz, imu_acc_x, imu_acc_y, imu_acc_z]
tables: {flights: {columns: {time: t}}}
