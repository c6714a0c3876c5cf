"""One job, many jobs, and their record in MLflow."""
