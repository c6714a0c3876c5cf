# @package _global_
# Use only what was known at the time.
protocol: forecast
