"""Every page under /policy."""

from fastapi import APIRouter

router = APIRouter(prefix="/policy")
