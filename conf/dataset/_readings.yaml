# The settings of dated readings and their removals.
defaults: [_period, _indicators, _self_]
components: null  # whose removals end a life; null is all
scheduled_reasons: [scheduled]  # these end a life without counting as a failure
test_share: 0.3  # of the period; or of the assets, if time counts cycles
stale_days: 30  # a unit whose last reading is older is shown as unknown
trusted_indicators: []  # used even if they seem to count down to the removal
