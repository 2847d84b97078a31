"""One file a method of choosing how far each quasi-identifier is generalised."""
