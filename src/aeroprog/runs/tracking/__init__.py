"""MLflow: the store, runs whose status is true, logged models and the UI."""
