"""Metrics, health and readiness. The routes are all `async`, so they answer while every thread is busy."""

from typing import Literal

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.telemetry import TelemetryConfig
from prometheus_client.exposition import choose_encoder

from groundplan.core.model import Model
from groundplan.interfaces.http.errors import Failure
from groundplan.interfaces.http.identity import may_read_metrics
from groundplan.interfaces.http.metrics import Metrics
from groundplan.interfaces.http.readiness import Readiness
from groundplan.interfaces.http.site import Site
from groundplan.interfaces.http.timing import Timing

NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
router = APIRouter(tags=["monitoring"])


class Health(Model):
    status: Literal["alive", "ready"]


def monitor(app: FastAPI, site: Site) -> None:
    """Call it after any other middleware is added, so that what that refuses is counted too."""
    app.state.metrics, app.state.readiness = Metrics(site.work), Readiness(site.check_store)
    site.work.observers.append(app.state.metrics)
    app.add_middleware(Timing, app.state.metrics)


@router.get("/healthz")
async def health() -> Health:
    """The process is alive."""
    return Health(status="alive")


@router.get("/readyz", responses={503: {"model": Failure, "description": "It should be given no requests."}})
async def readiness(request: Request) -> Health:
    """Runs can be stored, and the server is not shutting down. No source is tried."""
    await request.app.state.readiness.require()
    return Health(status="ready")


@router.get(
    "/metrics",
    dependencies=[Depends(may_read_metrics)],
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}},
)
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    encode, kind = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(request.app.state.metrics.registry), media_type=kind)
