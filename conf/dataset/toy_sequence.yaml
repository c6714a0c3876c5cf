# 10,000 generated points for comparing merge modes: is the running sum past a limit?
_target_: aeroprog.studies.rare_failure.datasets.own.ToySequences
study: rare_failure
sequences: 1000
length: 10  # the limit is a quarter of this
signal: 1.0
