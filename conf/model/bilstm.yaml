# The paper's model: a linear fill, refined by five bidirectional LSTM layers.
defaults: [lstm, _self_]
study: upsampling
reads: [loss, trainer, protocol]
bidirectional: true
