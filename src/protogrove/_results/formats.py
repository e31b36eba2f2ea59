"""The names and formats of the files that results save. This loads no numerical library."""

FORMATS = ("csv", "xlsx", "parquet")
# The two tables have the suffix of their format.
LABELS, TO_LABEL = "labels", "to-label"
REPORT, MODEL, PROFILE, SHARES = "report.html", "model.npz", "profile.csv", "shares.csv"
