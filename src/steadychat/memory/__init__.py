"""What the model is sent: the budget, the context and the rolling summary."""
