# Seven health stages of 200 cycles.
study: health_stage
length: 200
unit: cycles
stages: 7
