"""The default leader fit, which needs no domain, order or number of leaders."""
