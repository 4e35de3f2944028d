"""node2vec on torch: second-order walks, and skip-gram over them, all on one device."""
