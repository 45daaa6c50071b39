"""What both models share: block least squares and the fitted filters."""
