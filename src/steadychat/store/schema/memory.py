"""What the model is reminded of: notes, pins and passages."""
