"""The tree of prototypes: how it is stored, grown, polished and joined."""
