"""Maps in other tools: notebooks and Scanpy."""

from ordinate._integrations.notebook import explore
from ordinate._integrations.scanpy import embed_anndata

__all__ = ["embed_anndata", "explore"]
