# The settings of message logs.
defaults: [_period, _self_]
validation_start: null  # by default the calendar is split 60/10/30
scheduled_reasons: [scheduled]  # these renew a part, but are no failure
components: null  # by default, all with three or more failures to train on
inputs: null  # paper: every model reads only messages. all: also part ages and attributes
max_codes: 500  # the commonest; the others share one count
removal_hours: 2.0  # messages this soon before a removal are taken to come from the work
silence_days: 90.0  # after this long without a record, an asset's steps are not used
stale_days: null  # for predict; by default, the longest ordinary silence in training data
