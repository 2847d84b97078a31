"""What every plot shares."""
