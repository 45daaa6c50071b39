from .checks import confidence_charts as confidence_charts
from .checks import timeline_charts as timeline_charts
from .links import curve_chart as curve_chart
from .links import link_charts as link_charts
from .signals import event_charts as event_charts
from .signals import ranking_charts as ranking_charts
from .signals import together_charts as together_charts
from .signals import trace_charts as trace_charts
