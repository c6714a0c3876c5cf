# Fit the study's quick candidates, and keep the best on validation data.
candidates: null  # simplest first; by default those in conf/study
