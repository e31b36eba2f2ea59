"""From a table's columns to features: the encoder, and a codec for each kind of column."""
