"""Shows plain data to a person: progress bars, text templates and notebook tables."""
