from . import datasets as datasets
from . import priors as priors
from .checks.check import check as check
from .checks.split import split as split
from .errors import CaronFoxError as CaronFoxError
from .errors import CaronFoxWarning as CaronFoxWarning
from .errors import ReadError as ReadError
from .errors import TooLargeError as TooLargeError
from .graph import Graph as Graph
from .inference.fit import fit as fit
from .inference.model import Model as Model
from .inference.result import Fit as Fit
from .io.adapters import as_graph as as_graph
from .io.describe import describe as describe
from .io.read import read_graph as read_graph
from .io.saved import load_fit as load_fit
from .io.write import write_graph as write_graph
from .measures.blend import Blend as Blend
from .measures.gg import GeneralizedGamma as GeneralizedGamma
from .measures.mgg import MixedGeneralizedGamma as MixedGeneralizedGamma
from .sampling.expectations import expect as expect
from .sampling.expectations import resize as resize
from .sampling.generate import generate as generate
from .shards.generate import generate_shards as generate_shards

__version__: str
