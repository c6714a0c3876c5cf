# The period that was observed (by default, the range of the data), and what counts in it.
records_start: null
records_end: null
test_start: null  # by default, the last 30% of the period is tested on
failure_reasons: []  # reasons that look like scheduled work, and are not
