# A real survival benchmark: 1,904 patients with breast cancer.
_target_: aeroprog.studies.part_removal.datasets.public.Metabric
study: part_removal
ignores: [horizon]  # it is the median training time
