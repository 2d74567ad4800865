"""Trains the latent strategy and cartridges on a repo, and scores the strategies."""
