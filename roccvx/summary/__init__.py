"""What is said of a detector: one result and one wording, for the terminal, JSON and the report."""
