"""The routes that chat front ends call."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1")
