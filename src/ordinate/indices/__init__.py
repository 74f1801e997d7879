"""Indices of the structure in a map: the c-structuredness of Rusch, Mair and Hornik (2023).

Each takes the n × k coordinates of any embedding and returns a float. `score` computes several.
"""

from ordinate.indices._cordillera import clusteredness, regularity
from ordinate.indices._faithfulness import faithfulness
from ordinate.indices._scoring import score

__all__ = ["clusteredness", "faithfulness", "regularity", "score"]
