"""Differential privacy: noise scales, and simulations that spend nothing and cannot be published."""
