"""What backups, schedules and the trainer need of a running `fit`."""
