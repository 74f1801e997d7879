"""Print scikit-learn's 1,797 handwritten digits as CSV: an id, the digit and 64 pixels.

The data are Alpaydin and Kaynak's (1998) Optical Recognition of Handwritten Digits, from the UCI
Machine Learning Repository, under CC BY 4.0.
"""

import sys

from sklearn.datasets import load_digits

if __name__ == "__main__":
    table = load_digits(as_frame=True).frame.rename(columns={"target": "digit"})
    table.astype(int).rename(index="image{}".format).to_csv(sys.stdout, index_label="id")
