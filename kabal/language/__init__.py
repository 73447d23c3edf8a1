"""Language models at the table: rewards for their replies, and the Inspect tasks."""
