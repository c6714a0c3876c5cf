# A real survival benchmark: 1,904 patients with breast cancer.
study: part_removal
_target_: aeroprog.studies.part_removal.public.Metabric
