"""Version 1 of the HTTP API."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1")
