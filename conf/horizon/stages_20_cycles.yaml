# Seven health stages of 20 cycles.
study: health_stage
length: 20
unit: cycles
stages: 7
