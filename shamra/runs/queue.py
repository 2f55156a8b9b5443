"""The only module that imports django-q2."""

from multiprocessing.process import BaseProcess

from django_q.brokers import get_broker
from django_q.cluster import Cluster
from django_q.conf import Conf
from django_q.signals import post_spawn
from django_q.tasks import async_task

from shamra.database.connections import reuse_connections


def enqueue(cluster: str, run_id: int, token: str) -> None:
    async_task("shamra.runs.execution.execute", run_id, token, cluster=cluster)


def purge(cluster: str) -> None:
    get_broker(cluster).purge_queue()


def start_cluster(name: str, workers: int) -> BaseProcess:
    """Start workers on a queue of their own, and return the process that guards them."""
    Conf.WORKERS, Conf.CLUSTER_NAME = workers, name
    post_spawn.connect(lambda **details: reuse_connections(), weak=False)
    cluster = Cluster()
    cluster.start()
    sentinel: BaseProcess = cluster.sentinel
    return sentinel
