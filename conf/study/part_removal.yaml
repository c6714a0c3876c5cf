# Which installed parts come off, and how many spares that takes.
_target_: aeroprog.studies.part_removal.study.PartRemoval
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
    ignored_columns: []  # other columns are features, and must describe the part as fitted
    tables:
      installations:  # a row per installation; removed is empty while the part is in service
        file: null  # if it is not installations.csv, .tsv, .xlsx or .parquet
        columns: {}  # your names for ours, such as {part_number: P/N, asset: Tail}
      utilisation:  # optional; months after the last installation or removal are the plan
        file: null
        columns: {}
