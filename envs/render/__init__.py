"""The house as text, as an image, and as the geometry that pictures share."""
