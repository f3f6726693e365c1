"""What lies behind a Lut: its recipe, files and plots. Also the tables of smooth GGX."""
