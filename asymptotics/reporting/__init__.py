"""A document model and its renderers. It knows no statistics."""
