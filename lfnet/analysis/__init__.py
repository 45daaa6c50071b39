"""What wraps any fit: imputation, bootstrap, windows and prediction."""
