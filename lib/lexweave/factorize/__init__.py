"""The truncated SVD of weighted blocks over one vocabulary."""
