# @package _global_
# Both directions' states, side by side.
merge_mode: concat
