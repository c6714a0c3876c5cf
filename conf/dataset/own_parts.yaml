# Your installation records, or the paper's installed and maintenance tables.
defaults: [_files, _parts, _self_]
_target_: aeroprog.studies.part_removal.datasets.own.OwnParts
study: part_removal
still_installed: null  # a removal date that stands for "not removed"
scheduled_reasons: [scheduled]
separate_reasons: []  # each is modelled as a cause of its own
ignored_reasons: []  # these removals are censored, and are not demand
covariates: []  # further columns to use as features; each must describe the part as it was fitted
ignored_columns: []
hours_per_day: null  # dates the parts that have only hours, if there is no utilisation table
repeated_months: null  # last or sum, if an aircraft's month has several rows
missing_months: null  # parked or flown
