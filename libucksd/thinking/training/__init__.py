"""The questions that the latent strategy is trained and judged on."""
