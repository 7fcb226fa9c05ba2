"""Metrics, health and readiness."""

from fastapi import APIRouter

router = APIRouter()
