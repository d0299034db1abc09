"""What `ab` changes inside the process of each side, so that only the scripts differ."""
