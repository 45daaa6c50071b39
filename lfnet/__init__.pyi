from .errors import InputError as InputError
from .leaders.domains import Ball as Ball
from .leaders.domains import Box as Box
from .leaders.domains import Ellipsoid as Ellipsoid
