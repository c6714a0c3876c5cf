# 10,000 generated points for comparing merge modes.
_target_: aeroprog.studies.rare_failure.datasets.own.ToySequences
study: rare_failure
sequences: 1000
length: 10
task: running_sum  # is it past a quarter of the length? Or above_median: of its sequence
signal: 1.0
