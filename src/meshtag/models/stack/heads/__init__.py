"""What the stack gives besides descriptors: stars, qualifiers and publication types."""
