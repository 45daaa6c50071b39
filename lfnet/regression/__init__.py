"""What both models share: terms, Gram matrices, fitted equations and their links."""
