import gc
import ipaddress
import selectors
import socket
import threading
import time
from typing import Any

import waitress
from django.conf import settings
from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shamra.accounts.services import welcome_path
from shamra.database.connections import keep_connections
from shamra.errors import BadInput, Problem
from shamra.files import LARGEST_FILE
from shamra.management.commands import worker
from shamra.oversize import ExplainingChannel
from shamra.providers import current

FORWARDED = {"x-forwarded-for", "x-forwarded-proto"}
ACCEPTS_PER_LOOP = 50


class Command(worker.Command):
    summary = gettext_lazy("Start the web server and the workers.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help=_("the address to listen on (default: 127.0.0.1)"))
        parser.add_argument("--port", type=int, default=8000, help=_("the port to listen on (default: 8000)"))
        parser.add_argument(
            "--demo", action="store_true", help=_("use fictional records, in a data folder of their own")
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        supervisor = self.supervisor(options["workers"], fewest=0)
        listener = listen(options["host"], options["port"])
        if settings.SHAMRA_DEMO:
            import_string(settings.SHAMRA_DEMO_LOADER)()
        keep_connections()
        proxy = {"trusted_proxy": settings.SHAMRA_TRUSTED_PROXY, "trusted_proxy_headers": FORWARDED}
        with supervisor:
            address = public_address(listener, options["host"])
            server = waitress.create_server(
                get_wsgi_application(),
                sockets=[listener],
                threads=settings.SHAMRA_WAITING_THREADS + settings.SHAMRA_PAGE_THREADS,
                recv_bytes=2**18,
                connection_limit=1000,
                max_request_body_size=LARGEST_FILE + 2**20,
                ident="Shamra",
                **(proxy if settings.SHAMRA_TRUSTED_PROXY else {}),
            )
            server.channel_class = ExplainingChannel
            get_resolver().check()  # Imports the views now, not under the first requests.
            gc.freeze()  # Garbage collection then skips all that is loaded so far, and pauses requests less.
            threading.Thread(target=answer_requests, args=[server], daemon=True).start()
            self.stdout.write(_("Shamra is running at %(address)s (Ctrl-C stops it)") % {"address": address + "/"})
            if path := welcome_path():
                self.stdout.write(_("Open this one-time link to sign in and choose a password:") + f"\n{address}{path}")
            self.say(_("Data folder: %(folder)s") % {"folder": settings.SHAMRA_HOME})
            if not current.model():
                self.say(_("No language model is connected, so plans are made in evidence mode."))
                self.say(_("Once you are signed in, choose “Connect a model”."))
            supervisor.run()


def answer_requests(server: Any) -> None:
    """waitress looks at every open connection on each turn of its loop. With many, a pause lets one turn do more."""
    arrivals = selectors.DefaultSelector()
    arrivals.register(server.socket, selectors.EVENT_READ)
    while True:
        server.asyncore.loop(timeout=1, use_poll=True, map=server._map, count=1)
        # waitress accepts one connection in each loop, but closes one after every 204, so accept more here.
        for _arrival in range(ACCEPTS_PER_LOOP):
            if not (server.readable() and arrivals.select(0)):
                break
            server.handle_accept()
        time.sleep(len(server.active_channels) * 0.00005)


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise BadInput("invalid_input", _("--port takes a number from 0 to 65535."))
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = _("Cannot listen on %(host)s, port %(port)s: %(reason)s.")
        details = {"host": host, "port": port, "reason": (error.strerror or "").partition(" (")[0]}
        raise Problem("cannot_listen", message % details, _("Choose another --port or --host.")) from None


def public_address(listener: socket.socket, host: str) -> str:
    """The address to print. It is also let through the host check, as is any name when listening on all addresses."""
    bound, port = listener.getsockname()[:2]
    if ipaddress.ip_address(bound).is_unspecified:
        host = "localhost"
        if not settings.SHAMRA_ALLOWED_HOSTS:
            settings.ALLOWED_HOSTS.append("*")
    host = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(host)
    return settings.SHAMRA_PUBLIC_URL or f"http://{host}:{port}"
