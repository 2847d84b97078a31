"""Connecting to a PostgreSQL server. This is the only module of the workbench that reaches the network."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, one_line, quoted
from workbench.core.interruptible import Result, run_interruptibly
from workbench.core.optional_libraries import require_postgresql_driver
from workbench.core.tasks import TaskContext
from workbench.data.sources.databases.address import ServerAddress, ServerRefused
from workbench.data.sources.databases.database import Database
from workbench.data.sources.databases.passwords import PasswordNeeded, forget_password, password_for

CONNECT_SECONDS = 8.0
# A server that vanishes in the middle of a query is given up after about half a minute.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 4}


def with_server(address: ServerAddress, work: Callable[[Database], Result], cancel: TaskContext) -> Result:
    """Connects, does the work and disconnects. Only connecting has a time limit, since a view may be slow."""
    require_postgresql_driver()
    session = _Session(address)
    return run_interruptibly(lambda: session.run(work), lambda: session.check(cancel), session.interrupt)


class _Session:
    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._deadline: float | None = None
        self._abandoned = threading.Event()
        # A second handle on the driver's socket. TLS takes the first one over.
        self._handle: socket.socket | None = None

    def check(self, cancel: TaskContext) -> None:
        cancel.check()
        if (deadline := self._deadline) and time.monotonic() > deadline:
            raise _no_answer(self._address)

    def interrupt(self) -> None:
        self._abandoned.set()
        if self._handle:
            with suppress(OSError):
                self._handle.shutdown(socket.SHUT_RDWR)

    def run(self, work: Callable[[Database], Result]) -> Result:
        import pg8000
        import sqlalchemy as sa

        from workbench.data.sources.databases.postgresql import PostgresqlDatabase

        with ExitStack() as stack:
            self._deadline = time.monotonic() + CONNECT_SECONDS
            opened = self._log_in(stack)
            engine = sa.create_engine("postgresql+pg8000://", creator=lambda: opened, poolclass=sa.NullPool)
            try:
                connection = engine.connect()
                # Nothing is committed: the server rolls back when the connection ends.
                stack.callback(connection.invalidate)
                self._deadline = None
                return work(PostgresqlDatabase(self._address.database, connection))
            except (sa.exc.SQLAlchemyError, pg8000.Error, OSError) as error:
                problem = _failed_query(self._address, _report_in(getattr(error, "orig", error)))
        # Raised out here, so that the driver's error, which may quote a cell, is not attached to it.
        raise problem

    def _log_in(self, stack: ExitStack) -> Any:
        import pg8000

        address, tls, password = self._address, _tls(self._address), password_for(self._address)
        try:
            line = stack.enter_context(
                socket.create_connection((address.host, address.port), CONNECT_SECONDS)
            )
            line.settimeout(None)
            line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option in _KEEP_ALIVE.keys() & vars(socket).keys():
                line.setsockopt(socket.IPPROTO_TCP, vars(socket)[option], _KEEP_ALIVE[option])
            self._handle = stack.enter_context(line.dup())
            if self._abandoned.is_set():
                raise TimeoutError
            return pg8000.Connection(
                address.user,
                address.host,
                address.database,
                password=password,
                sock=line,
                ssl_context=tls,
                application_name="Anonymization Workbench",
                startup_params={"client_encoding": "UTF8", "default_transaction_read_only": "on"},
            )
        # What answers may be no PostgreSQL at all, and the driver then fails in any way.
        except Exception as error:
            problem = _failed_login(address, error, has_password=password is not None)
        if isinstance(problem, PasswordNeeded):
            forget_password(address)
        raise problem


def _tls(address: ServerAddress) -> ssl.SSLContext | bool | None:
    """The driver's setting for an sslmode. As in PostgreSQL, a root certificate makes "require" verify."""
    mode, root = address.sslmode or "prefer", address.sslrootcert
    if mode in ("disable", "prefer") or (mode == "require" and not root):
        return {"disable": False, "prefer": None, "require": True}[mode]
    try:
        context = ssl.create_default_context(cafile=None if root == "system" else root)
    except OSError:
        message = _("sslrootcert is {path}, which is not a readable certificate. Check its path.")
        raise InputError(message.format(path=quoted(root or ""))) from None
    context.check_hostname = mode == "verify-full"
    return context


def _report_in(error: BaseException) -> dict[str, str]:
    """The fields of the server's error, if it sent one: C is its SQLSTATE code, and M its message."""
    return error.args[0] if error.args and isinstance(error.args[0], dict) else {}


def _failed_login(address: ServerAddress, error: Exception, *, has_password: bool) -> InputError:
    report = _report_in(error)
    if report.get("C") == "28P01" or (not has_password and _wants_password(error)):
        return PasswordNeeded(address, refused=has_password)
    if isinstance(error, socket.gaierror | UnicodeEncodeError):
        message = _("No host is known as {host}. Check its spelling, and your network or VPN.")
    elif isinstance(error, ssl.SSLCertVerificationError):
        message = _(
            "The certificate of {server} cannot be trusted. Check the host's name, "
            "or add sslrootcert to the URL, with the path of its authority's certificate."
        )
    elif error.args == ("Server refuses SSL",):
        message = _("{server} offers no encryption, which sslmode asks for. Ask its administrator.")
    elif report.get("C") == "3D000":
        message = _("{server} has no database {database}. Check the end of the URL.")
    elif report:
        message = _("{server} refused the connection: {reason}. Check the URL, or ask its administrator.")
    else:
        return _no_answer(address)
    reason, database = one_line(report.get("M", ""))[:200], quoted(address.database)
    return ServerRefused(
        message.format(host=address.host, server=address.server, database=database, reason=reason)
    )


def _wants_password(error: Exception) -> bool:
    # Asked for SCRAM, the driver tries to decode the password that it does not have.
    return "no password was provided" in str(error) or getattr(error, "name", None) == "decode"


def _no_answer(address: ServerAddress) -> InputError:
    message = _(
        "No PostgreSQL server answers at {server}. "
        "Check the host and the port, that the server is running, and your network or VPN."
    )
    return ServerRefused(message.format(server=address.server))


def _failed_query(address: ServerAddress, report: dict[str, str]) -> InputError:
    """The server's own words are not passed on, since they may quote a cell."""
    code = report.get("C", "08")
    if code == "42501":
        message = _("{user} may not read this table on {server}. Ask its administrator to grant SELECT.")
    elif code == "55P03":
        message = _("Another program has locked this table on {server}. Try again when it has finished.")
    elif code == "25006":
        message = _(
            "Reading this view would write to {server}, and the workbench only reads. Choose another."
        )
    elif code.startswith(("08", "57P")):
        message = _("The connection to {server} was lost while reading. Check the network, and try again.")
    else:
        message = _(
            "{server} could not give this table (SQLSTATE {code}). Select from it in psql to see the reason."
        )
    return InputError(
        message.format(user=quoted(address.user), server=address.server, code=one_line(code)[:5])
    )
