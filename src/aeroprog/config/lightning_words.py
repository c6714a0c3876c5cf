"""Lightning's names for trainer settings, known without the seconds that importing it takes."""

# Arguments of `pl.Trainer` that the `trainer` group passes on as they are. `barebones` is not
# among them, as it turns off the logging by which the best epoch is kept.
PASSED_ON = frozenset(
    {
        "accumulate_grad_batches",
        "benchmark",
        "callbacks",
        "check_val_every_n_epoch",
        "default_root_dir",
        "detect_anomaly",
        "deterministic",
        "devices",
        "enable_autolog_hparams",
        "enable_checkpointing",
        "enable_model_summary",
        "enable_progress_bar",
        "fast_dev_run",
        "gradient_clip_algorithm",
        "gradient_clip_val",
        "inference_mode",
        "limit_predict_batches",
        "limit_test_batches",
        "limit_val_batches",
        "log_every_n_steps",
        "logger",
        "max_steps",
        "max_time",
        "min_epochs",
        "min_steps",
        "model_registry",
        "num_nodes",
        "num_sanity_val_steps",
        "overfit_batches",
        "plugins",
        "precision",
        "profiler",
        "reload_dataloaders_every_n_epochs",
        "strategy",
        "sync_batchnorm",
        "use_distributed_sampler",
        "val_check_interval",
    }
)

# Words that Lightning's users type, and the setting that means the same here.
OUR_WORD = {
    "batch": "batch_size",
    "early_stopping": "patience",
    "gpus": "accelerator",
    "limit_train_batches": "max_batches",
    "lr": "learning_rate",
    "max_epochs": "epochs",
    "num_epochs": "epochs",
    "num_workers": "threads",
    "wd": "weight_decay",
}
