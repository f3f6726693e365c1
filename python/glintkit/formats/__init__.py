"""What `images` needs to read each format and its tags."""
