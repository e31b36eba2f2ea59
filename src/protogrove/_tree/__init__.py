"""The tree of prototypes: how it is stored, grown and joined."""
