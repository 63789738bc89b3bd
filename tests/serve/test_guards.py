import asyncio

from fastapi import FastAPI
from fastapi.testclient import TestClient

from serving import error_of
from zoomqa_serve.guards import Admission, Guard
from zoomqa_serve.settings import ServiceSettings


def test_a_request_past_its_deadline_is_cancelled():
    api, admission = FastAPI(), Admission()
    settings = ServiceSettings(request_timeout_s=0.05)
    api.add_middleware(Guard, settings=settings, key=None, admission=admission)

    @api.post("/v1/answer")
    async def hang():
        await asyncio.sleep(20)

    response = TestClient(api).post("/v1/answer")
    assert error_of(response) == (504, "no answer within the limit of 0.05 seconds")
    assert admission.in_progress == 0


def test_a_limit_on_bodies_alone_holds_for_uploads_too():
    assert ServiceSettings.of({"max_body_bytes": 5}).but(theta=1).max_upload_bytes == 5
    assert ServiceSettings().but(theta=1).max_upload_bytes > ServiceSettings().max_body_bytes
