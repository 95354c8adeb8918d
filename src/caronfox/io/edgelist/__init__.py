"""Edge lists as text, whose layout has to be worked out."""
