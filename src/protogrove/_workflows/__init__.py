"""`cluster`, `suggest`, `label` and `predict`: a table goes in, and a result comes out."""
