"""Arrays only: the sampler, its start, prior fitting, and inference for unseen text."""
