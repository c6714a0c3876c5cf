# Your own flights, one file each: time and numeric channels.
defaults: [_files, _signals, _self_]
_target_: aeroprog.studies.upsampling.datasets.own.OwnSignals
study: upsampling
