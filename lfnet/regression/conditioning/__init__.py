"""What is done to the signals before either search sees them."""
