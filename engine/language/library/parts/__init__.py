"""Ready-made parts for models: breakdowns, maintenance, conveyors and fleets of vehicles.

They are written in the model language, so manyrun runs them, and Python cannot.
"""

from manyrun.parts._conveyor import Conveyor as Conveyor
from manyrun.parts._downtime import Breakdowns as Breakdowns
from manyrun.parts._downtime import Maintenance as Maintenance
from manyrun.parts._fleet import Fleet as Fleet
from manyrun.parts._fleet import Vehicle as Vehicle
from manyrun.parts._network import Network as Network
