# Your installation records, or the paper's installed and maintenance tables.
defaults: [_files, _parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.own.OwnParts
study: part_removal
still_installed: null  # a removal date that stands for "not removed"
scheduled_reasons: [scheduled]
separate_reasons: []  # each is modelled as a cause of its own
ignored_reasons: []  # these removals are censored, and are not demand
ignored_columns: []
