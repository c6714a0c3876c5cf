# The DeepHit authors' simulated benchmark: 30,000 subjects and two causes.
study: part_removal
_target_: aeroprog.studies.part_removal.public.Synthetic
