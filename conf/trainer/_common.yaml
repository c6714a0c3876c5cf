# A null takes its value from the model's own `schedules`.
epochs: null
batch_size: null
learning_rate: null
patience: null
one_cycle: null
rate_per_100_epochs: null
weight_decay: null
clip_norm: null
max_batches: null
accelerator: auto  # a GPU if there is one; or cpu, gpu
threads: 1  # these networks are small, so parallel jobs beat parallel threads
checkpoint: false  # save every epoch, and resume an interrupted job from there
