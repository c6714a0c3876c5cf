# The settings of every layout of own files.
path: null
tables: {}  # other file, sheet and column names
dayfirst: null
decimal: null
timezone: null
