# The settings of every layout of own files.
path: null
tables: {}  # other file, sheet and column names; constants; row filters
dayfirst: null
yearfirst: null
decimal: null
timezone: null
