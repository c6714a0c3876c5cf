# The period that was observed. By default, the data's own range.
records_start: null
records_end: null
