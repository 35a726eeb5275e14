"""The choices and defaults of this package, which the command reads without loading numpy."""

from typing import Literal, NamedTuple

Level = Literal["types", "names"]
LEVELS = ("types", "names")

ASSERTED, NEGATED, SPECULATED, QUALIFIED = "asserted", "negated", "speculated", "qualified"
STATUSES = (ASSERTED, NEGATED, SPECULATED, QUALIFIED)

GRAPH_FORMATS = ("tsv", "graphml")
MAX_SOURCES = 1000
"""More document ids would overflow a spreadsheet's cell."""

DIMENSION = 32
MAX_DIMENSION = 4096
MAX_NUMBERS = 250_000_000
"""In all the vectors of a model. Training holds several copies of each."""
EPOCHS = 100


class Model(NamedTuple):
    title: str
    """As papers and pykeen spell it."""
    node_vectors: int
    role_vectors: int


MODELS = {
    "transe": Model("TransE", 1, 1),
    "transh": Model("TransH", 1, 2),
    "transd": Model("TransD", 2, 2),
    "distmult": Model("DistMult", 1, 1),
    "simple": Model("SimplE", 2, 2),
}
