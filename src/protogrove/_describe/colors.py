"""The colors of groups, in figures and in the report."""

# Okabe and Ito's colors and some of Paul Tol's, both made to be told apart with color blindness.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#999933", "#882255", "#777777"),
)
