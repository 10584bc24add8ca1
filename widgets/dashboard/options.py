from dataclasses import dataclass

from widgets import Options


@dataclass(frozen=True)
class DashboardOptions(Options):
    MAX_DASHBOARDS_PER_USER: int = 50
    MAX_WIDGETS_PER_DASHBOARD: int = 50
    MAX_QUICK_LINKS: int = 100


options = DashboardOptions.current
