"""What every layer may use: checks of a caller's arguments, and facts about the machine."""
