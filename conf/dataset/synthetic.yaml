# The DeepHit authors' simulated benchmark: 30,000 subjects and two causes.
_target_: aeroprog.studies.part_removal.datasets.public.Synthetic
study: part_removal
ignores: [horizon]  # it is the median training time
