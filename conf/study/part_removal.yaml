# Which installed parts come off, and how many spares that takes.
_target_: aeroprog.studies.part_removal.study.PartRemoval
reads: [threshold, horizon, protocol]  # whatever the model
baselines: [weibull, raw_forest]  # simplest first
candidates: [weibull, raw_forest, boosted_hazards, deephit]
template:
  experiment: deephit_mro
  dataset: own_parts
  overrides: [dataset.aircraft=60, dataset.part_numbers=12]
  settings: |
    service_level: 0.95  # the share of removals that should find a spare on the shelf
    turnaround_days: 60  # from a removal until the repaired unit is back on the shelf
    scheduled_reasons: [scheduled]  # any other reason is a failure
    ignored_reasons: []  # removals that need no spare, such as [robbery, aircraft sold]
    still_installed: null  # a removal date that your export uses for parts in service
    hours_per_day: null  # dates the parts that have only hours, if there is no utilisation
    # The further columns to use as features. Each must describe the part as it was fitted.
    covariates: [asset_type, asset_age, serial_age, condition]
    tables:
      installations:  # a row per installation; removed is empty while the part is in service
        file: null  # if it is not installations.csv, .tsv, .xlsx or .parquet
        columns: {}  # your names for ours, such as {part_number: P/N, asset: Tail}
      utilisation:  # optional; months after the last installation or removal are the plan
        file: null
        columns: {}
      parts:  # optional; part_number, and any of turnaround_days, on_hand, price and group
        file: null
        columns: {}
