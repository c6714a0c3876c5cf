# The best F1 on validation data.
defaults: [_costs, _self_]
name: best_f1
