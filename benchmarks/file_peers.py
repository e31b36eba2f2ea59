"""The peers of the works from file to file. Each runs as a program, and imports only its own."""

import sys


def copy_with_pyarrow(file, out):
    from pyarrow import csv

    options = csv.ConvertOptions(column_types={"label": "string"})
    reader = csv.open_csv(file, convert_options=options)
    with csv.CSVWriter(out, reader.schema) as writer:
        for batch in reader:
            writer.write_batch(batch)


def segment_with_pandas(file, out):
    import pandas as pd
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.preprocessing import scale

    table = pd.read_csv(file, na_values=" ")
    features = pd.get_dummies(table.drop(columns="customerID")).fillna(0).to_numpy("float32")
    table.assign(cluster=MiniBatchKMeans(8).fit_predict(scale(features))).to_csv(out, index=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
