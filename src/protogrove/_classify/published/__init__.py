"""The five classifiers of Płoński and Zaremba's paper, one to a file."""
