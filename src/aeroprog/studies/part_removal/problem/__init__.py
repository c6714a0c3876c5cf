"""From records to examples: splits, features and the audit."""
