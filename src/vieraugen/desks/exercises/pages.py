"""The exercises desk in the browser."""

from fastapi import APIRouter

from vieraugen.desks.exercises.inventory import pages as inventory
from vieraugen.desks.exercises.play import console, players
from vieraugen.desks.exercises.web import exercises, injects, ordering
from vieraugen.surfaces.web.shell import Link

NAV = [
    Link("nav.exercises", "/exercises", "nav.exercises_desk"),
    Link("nav.assets", "/assets", "nav.exercises_desk"),
]

public = players.public
router = APIRouter()
router.include_router(exercises.router)
router.include_router(ordering.router)
router.include_router(injects.router)
router.include_router(console.router)
router.include_router(inventory.router)
