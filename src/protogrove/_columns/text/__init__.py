"""Free text as features: by its words, or through a sentence model."""
