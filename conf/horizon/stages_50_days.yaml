# Seven health stages of 50 days, as in the paper.
study: health_stage
length: 50
unit: days
stages: 7
