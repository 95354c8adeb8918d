from .errors import CaronFoxError as CaronFoxError
from .errors import CaronFoxWarning as CaronFoxWarning
from .errors import ReadError as ReadError
from .errors import TooLargeError as TooLargeError
from .graph import Graph as Graph

__version__: str
