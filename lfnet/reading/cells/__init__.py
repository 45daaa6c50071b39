"""What cells hold: numbers, dates and text."""
