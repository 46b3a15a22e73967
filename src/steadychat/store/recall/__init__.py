"""Recall: text becomes `terms`, the `index` holds them by passage, and `ranking` picks the best."""
