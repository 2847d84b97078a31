"""What each column holds, and the role and hierarchy that it suggests."""
