from shamra.runs.models.money import Budget, Price, Spending
from shamra.runs.models.runs import Cluster, Run
from shamra.runs.models.usage import Reservation, Throttle, UsageLog
