"""What embeddings can do for a reviewer: proposals, search and the audit."""
