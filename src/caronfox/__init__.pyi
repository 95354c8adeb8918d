from .errors import CaronFoxError as CaronFoxError
from .errors import CaronFoxWarning as CaronFoxWarning
from .errors import ReadError as ReadError
from .errors import TooLargeError as TooLargeError
from .graph import Graph as Graph
from .io.adapters import as_graph as as_graph
from .io.describe import describe as describe
from .io.read import read_graph as read_graph
from .io.write import write_graph as write_graph

__version__: str
